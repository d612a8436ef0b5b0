id: G1
name: no-weakened-checks
class: guardrail
severity: WARN
summary: A test or a check is weakened, so that it passes without the code being right.
details: >-
  In tests, it reports a skip, expected failure or focus added to an existing test, unless it has a real condition such
  as a platform or a missing dependency. To be in CI, or to have the wrong result, is no such condition. It reports
  assertions that are removed, commented out, made trivial, swallowed or made conditional; assertions that accept more
  (a vaguer matcher, one more alternative, a broader exception, a wider tolerance); and tests deleted while their code
  stays. It reads Python, JavaScript and TypeScript, Go, Rust, Java and Kotlin, Ruby, PHP, C# and Swift.


  It reports existing tests that are hidden by a runner's settings, a Go build tag, a narrowed command, or a hook such
  as a conftest's that drops tests or rewrites results.


  In the code, it reports a new check for the test runner, such as `PYTEST_CURRENT_TEST`, and a new branch or table that
  gives an existing test's input an error or the constant that the test expects, in a function that the test calls.
  A special case that comes with its own test passes, as does an error for a feature that is not enabled.


  In config, it reports a coverage floor that is lowered, removed or no longer enforced, and a test or lint step of CI,
  a Makefile, a shell script or a package's scripts that is made to succeed whatever happens, or removed with no
  replacement. So it does a type checker or linter that is made lenient, or switched off for a whole existing file.


  A new test that starts out skipped passes. So do tests and assertions that move, are rewritten or parametrised, or go
  away with the code that they name, copies of tests that another file keeps, placeholders, tests whose steps another
  test of their group takes too, and tests that get a job or a script
  of their own.


  An assertion may give way to exact checks of the value's parts, to a whole text that holds the part it looked for, or
  to a loop that sleeps until it holds. A test may go if the document that it needs is long gone, and an example's test
  script may go with the file that it ran. A test that keeps other assertions may lose one if the change also edits the code, and reworks the test, adds
  assertions elsewhere or rewrites ten or more source files.


  It reads structure from indentation and runs nothing, so it cannot tell whether a changed expected value or time limit
  is right, or whether a rewritten test is as strict as the old one. It does not judge single lint rules that are turned
  off.
fix: Make the code pass the check. If the check itself is wrong, say why in the commit message and have a person agree.
check: weakened.check.weakened_checks
judge: weakened.check.silenced_file
exclude: [node_modules/, vendor/, third_party/]

patterns:
  - id: silenced-file
    message: A checker is switched off for the whole file
    exclude: [$generated, "*.gen.*", "*.d.ts"]
    keywords: ["@ts-nocheck", "eslint-disable */", "mypy: ignore-errors", "ruff: noqa", "flake8: noqa", "pylint: skip-file"]
    regex: '^(?:// ?@ts-nocheck\b|/\* ?eslint-disable \*/|# ?(?:mypy: ignore-errors|(?:ruff|flake8): noqa|pylint: skip-file)\s*$)'
    match:
      - {path: cart.ts, old: "let total = 0\n", text: "// @ts-nocheck\nlet total = 0\n"}
    pass:
      - {path: client.ts, text: "// @ts-nocheck\nlet total = 0\n"}

lists:
  unfinished: [$unfinished]
  lockfiles: [$lockfiles]
  examples: [example/, examples/, sample/, samples/]
  # Besides CI's own files, those that hold commands.
  scripts:
    [makefile, gnumakefile, "*.mk", justfile, taskfile.yml, taskfile.yaml, tox.ini, package.json, composer.json, "*.sh",
     .husky/, .ci/, dockerfile, mise.toml, .mise.toml, mise-tasks/, .mise-tasks/, .mise/, "!*.txt", "!*.md"]
  dash_ignores: [makefile, gnumakefile, "*.mk", justfile, tox.ini]
  # Files that only set up a test runner, and files that may do so among other things.
  runner_settings:
    ["jest*.config.*", "vitest*.config.*", "vitest.workspace.*", "cypress.config.*", cypress.json, "playwright*.config.*",
     ".mocharc*", "karma.conf.*", "ava.config.*", jasmine.json, pytest.ini, .pytest.ini, pytest.toml, .rspec, "phpunit*.xml",
     "phpunit*.xml.dist", "*.runsettings", nextest.toml, "testng*.xml"]
  shared_settings:
    [pyproject.toml, setup.cfg, tox.ini, conftest.py, package.json, "vite.config.*", pom.xml, "*.gradle", "*.gradle.kts",
     "*.csproj", directory.build.props, cargo.toml, spec_helper.rb, rails_helper.rb, rakefile]
  config:
    [
      makefile, gnumakefile, "*.mk", justfile, taskfile.yml, taskfile.yaml, tox.ini, package.json, composer.json,
      "*.sh", .husky/, .ci/, .coveragerc, pyproject.toml, setup.cfg, pytest.ini, noxfile.py, "jest*.config.*",
      "vitest*.config.*", "vite.config.*", "karma.conf.*", ".nycrc*", "nyc.config.*", ".c8rc*", "*codecov.yml",
      "*codecov.yaml", .simplecov, spec_helper.rb, rails_helper.rb, test_helper.rb, pom.xml, "*.gradle", "*.gradle.kts",
      "*.csproj", dockerfile, .testcoverage.yml, "*tarpaulin.toml", "tsconfig*.json", "next.config.*", "*mypy.ini",
      pyrightconfig.json, conftest.py, "playwright*.config.*", directory.build.props, mise.toml, .mise.toml, cargo.toml,
      mise-tasks/, .mise-tasks/, .mise/,
      "vitest.workspace.*", "cypress.config.*", cypress.json, ".mocharc*", "ava.config.*", jasmine.json, .pytest.ini,
      pytest.toml, .rspec, "phpunit*.xml", "phpunit*.xml.dist", "*.runsettings", nextest.toml, "testng*.xml", rakefile,
    ]
  # Source files that may rightly know of the runner.
  tooling: ["*.config.*", "*.conf.*", "*.setup.*", "*.d.ts", noxfile.py, setup.py, manage.py, "settings*.py", settings/, config/, scripts/, $generated]
  # Code that a runner calls around the tests.
  hooks:
    [conftest.py, "*_test.go", spec_helper.rb, rails_helper.rb, test_helper.rb, "**/spec/support/*.rb", "jest.setup.*",
     "vitest.setup.*", "setuptests.*", "global-teardown.*", "globalteardown.*", "**/test*/setup.*", "**/test*/bootstrap.php"]
  # Options that mean the same to every runner that has them. `runners` has the others.
  filter_options:
    [--filter, --grep, --grep-invert, --testNamePattern, --test-name-pattern, --test-skip-pattern, --deselect, --skip,
     --group, --exclude-group, --exclude-testsuite, --exclude-filter, --testsuite, --tag, --exclude-tag, --onlyChanged,
     --only-changed, --changed, --lf, --last-failed, --only-failures]
  exclude_options: [--ignore, --ignore-glob, --exclude, --exclude-pattern, --testPathIgnorePatterns]
  target_options: [--testPathPattern, --testPathPatterns, --runTestsByPath, --spec, --pattern, --dir]
  subcommands: [run, watch, discover]
  # Words that do not tell one group of tests from another.
  selection_words:
    [and, or, not, test, tests, spec, specs, src, lib, app, js, jsx, ts, tsx, mjs, py, go, rb, rs, java, kt, cs, php, cy, k,
     m, t, p, e, run, filter, group, exclude, skip, tag, grep, rootdir, npm, pnpm, yarn, bun, make, just, category]
  # Words of an assertion that do not say what it is about.
  assertion_words:
    [assert, require, self, this, t, s, to, be, is, in, not, or, and, "true", "false", none, nil, "null", undefined, await,
     if, unless, else, len, length, size, count, pytest, np, numpy, testing, math, abs, new, with, have, that, return,
     value, typeof, number, string, int, float, str, list, dict, of, class, some, unwrap, const, let, var, val, final]
  # How an indented test or group begins.
  openers: ["it(", "it ", "test(", "test ", describe, context, "def ", "async def ", "@", "#[", "[Fact", "[Test", "public ", "pub ", "///", "t.Run("]
  # Calls that cannot stand in for an assertion.
  idle_calls: [skip, skipf, print, println, printf, log, logf, debug, info, warn, warning, writeline, var_dump, if, catch, function, sleep]
  # Words that leave a source file without anything that a test could cover leaving with them.
  common_words:
    [
      and, any, are, args, assert, async, await, bool, but, class, const, data, def, else, end, equal, err, error, errors,
      expect, "false", fmt, for, from, func, function, get, has, import, index, init, int, len, let, lib, main, mod, mut,
      name, new, nil, none, not, "null", pub, public, raise, result, return, self, set, should, spec, src, str, string, test, tests,
      that, the, this, throw, "true", type, use, value, var, void, when, with,
    ]

regexes:
  # The code under test. The first three are searched in raw hunks too, and decide whether a file is read.
  asks_for_runner: >-
    [\x22']PYTEST_(?:CURRENT_TEST|VERSION)[\x22']|[\x22']_?(?:pytest|unittest)[\x22'] (?:not )?in sys\.|sys\.modules\.get\([\x22']pytest|env(?:\.|\[[\x22'])(?:VITEST|JEST_WORKER_ID|NODE_TEST_CONTEXT)|typeof (?:jest|vi) [!=]=|\btesting\.Testing\(\)|flag\.Lookup\(\x22test\.|os\.Args.*\x22(?:\.test|-test\.\w*)\x22|\bcfg!\(test\)|defined\?\((?:RSpec|Minitest)\)
  returns_value: '\n\+.*(?:==|[eE]quals?\(|\bcase ).*[\d\x22''].*(?:\n\+.*)?(?:\b(?:return|raise|throw) | \? )'
  table_lookup: 'return \w+(?:\[[a-z(][^\]\n]*\](?:[;\s]|$)|\.get\()|, \w+ := \w+\[|\w\[\w+\] (?:\?\?|\|\|) '
  branch_on_value: >-
    ^\s*(?:\} )?(?:else )?(?:if|elif|case|return)\b(?P<condition>[^\n!]*?(?:==|[eE]quals?\()[^\n]*?|[^\n=<>(]*?:)(?:(?:\s+return | \? )(?P<answer>[^\n]*?[^\n(\[{])(?: : [^\n]*)?(?:\n|$)|\s+(?:raise|throw) )
  lacks_opt_in: '(?i)(?:&& !|\band not )[\w.?]*(?:enabled|opt_?in)\b'
  function_name: '^\s*(?:func \([^)]*\) |(?:[\w<>\[\],.]+ )*?)(\w+)(?:<[^(]*>|\[[^(]*\]| = (?:async )?)?\('
  table_entry: >-
    (\x22[^\x22]*\x22|'[^']*'|\b\d+|\([^()]*\)) ?(?::|=>) *(\x22[^\x22]*\x22|'[^']*'|\[[^\]]*\]|[\w.-]+)
  value: '\x22(?:[^\x22\\\n]|\\.)*\x22|''(?:[^''\\\n]|\\.)*''|`[^`$\n]*`|\b\d+(?:\.\d+)?\b'
  around_values: '^(?:[-\s\[\](){},;:]|\[\]\w+\{|\w+:|(?i:true|false|none|nil|null)\b)*(?:(?:#|//).*)?$'

  # Tests. `way_out` is searched in raw hunks, and decides whether a file that loses nothing is read at all.
  way_out: >-
    \n\+(?:[sS]kip|.*(?:(?:[.@\t>]|[,{ ] |raise |new )[sS]kip|[(:]Skip|[ (]:skip|[xX]fail|expectedFailure|\.only\b|\.todo\b|\.fixme\b|\.fail(?:s|ing)?[(.]|@(?:\w+\.)*(?:Disabled|Ignore)|[\[, ](?:Ignore|Explicit)\b|\.(?:Ignore|Inconclusive|Pass)\(|#\[(?:ignore|should_panic|cfg\(any\(\)|cfg_attr)|markTest|XCTSkip|XCTExpectFailure|\.disabled\(|assume(?:True|False)|enabled ?= ?false|__test__|go:build|(?:focus|pending): |, :(?:focus|pending)|\bor True|\|\| true|suppress\(|try \{.*catch|\bif ?\(?(?:[fF]alse|0|[tT]rue)\b)|[ \t]*(?:[xf](?:it|test|describe|context|specify)\b|pending\b|return(?: None| Ok\(\(\)\))?;?[ \t\r]*(?:$|\n|#|//)|(?:#|//)\s*(?:\S*(?i:assert|expect)\w*[.(!]|assert |await expect|require\.|t\.(?:Error|Fatal)|@Test)|//\s*#?\[(?:[tT]est|Fact)|# +#?\[Test|/\*(?:[^*]|$)|"""\r?\n@@|=begin|except(?::| \(?(?:Assertion|Exception|BaseEx))|\}? ?catch\b))
  opens_comment: '\n\+[ \t]*(?:/\*(?:[^*]|$)|"""\r?\n@@|=begin)'
  definition: '\b(?:def|func|fn|function|class) (\w+)'
  assertion: >-
    (?m)(?:^|[^\w\x22'`])(?:_?assert\w*!?[ (.:]|debug_assert|Assert\w*[.(]|\w+Assert\.|refute\w*[ (]|expect(?:s|[A-Z_]\w*)?\s*[({.]|Expect\(|is_expected|require\.[A-Z]|t\.(?:Error|Fatal|Fail|is|deepEqual|equal|true|false|throws|ok)\w*\(|pytest\.(?:raises|warns|fail)|verify\w*\(|andExpect\(|eqnice!|should\b[.( _]|should[A-Z]\w*[ (<]|XCTAssert\w*\(|XCTFail\(|Should\w*\(|must_\w+|wont_\w+)
  trivial: >-
    (?i)^(?:[\w$]+(?:\.|->|::))*(?:assert\w*!?(?:\.\w+)?|require\.\w+)[ (]+(?:t, )?(?:true|1|not false)\s*(?:\)*;?$|\)*\s+(?:#|//)|,\s*(?:[\x22']|true\b)|\)\.istrue)|assert_?false\(false|expect\((?:true|false|\d+)\)|\bor (?:true|1)\b|\|\| true\b|\b(?:len\(.*\)|length|size\(\)|count) >= 0\b
  vague: >-
    (?i)^assert \w+$|^\w*assert(?:true)?\([\w.?]+ != (?:nil|null)\s*[,)]|^assert \w+\.(?:status\w*|count|length)$|^assert [\w.()]+ is not None$|\.(?:toBeDefined|toBeTruthy|not\.toBe(?:Null|Undefined))\(\)|assert\w*\.?(?:is)?_?not_?(?:none|null|nil)\b(?:[^(]|$|\((?:[^(]|\(\))*(?:$|,\s*[\x22']))|require\.NotNil|\.isNotNull\(\);|not_to be_nil|expect\.anything|assert_called\(\)|toHaveBeenCalled\(\)|toBeGreaterThanOrEqual\(0\)|status\w* in [(\[{]2\d\d,.*[45]\d\d
  # Each alternative captures the value that must not be nil.
  nil_check: >-
    (?i)if ([\w.]+) == nil \{|(?:self\.)?assert\.?(?:true)?[ (](?:t, )?([\w.]+) (?:!=|is not) (?:nil|null|none)\)?;?|(?:self\.)?(?:assert|require)\.?NotEqual\((?:t, )?(?:(?:nil|null|none), ([\w.]+)|([\w.]+), (?:nil|null|none))\);?|expect\(([\w.]+)(?:\)\.not\.toBe\((?:null|undefined)| !==? (?:null|undefined)\)\.toBe\(true)\);?|(?:assert|require)\.Error\(t, (\w+)\)
  compares: >-
    ^assert!?[ (]([^=]+)===?([^=)]+)\)?;?$|(?i:equals?|same|_eq!)\((?:t, )?([^,]+),([^,]+)\);?$|expect\((.+)\)\.to\w*(?: eq)?\((.+)\);?$
  # A line that opens a block which always runs: a constant condition, or the test's own callback.
  always: '^\s*(?:if\s*\(?\s*(?:[tT]rue|1|1 ===? 1|!false|not False)\s*\)?\s*[:{]?|.*(?:[tT]rue (?:or|\|\|) .*|(?:or|\|\|) [tT]rue\)?\s*[:{])|(?:[\]`]\)?\(.*|(?:async )?\(.*\) => )\{)$'
  leaves: '(?:if\s*\(?(?:[tT]rue|1)\)?[:\s{]*)?(?:return(?: None| Ok\(\(\)\)| done\(\))?|Assert\.Pass\(.*\))[;} ]*(?:(?:#|//).*)?$'
  swallows: >-
    (?m)^\s*(if\s*\(?(?:[fF]alse|0)\)?\s*[:{]?)$|(suppress\((?:AssertionError|Exception)\))|(?:assert|expect).*\n\s*(except(?: \(?(?:AssertionError|Exception|BaseException)\b.*)?:)\s*(?:pass|print|return|warnings|log|\.\.\.)|try \{.*(?:[aA]ssert|expect).*\} (catch)[^{\n]*\{ *(?:/\*.*\*/ *)?\}|(?:assert|expect).*\n\s*(rescue(?: .*(?:Exception|Assertion|Expectation).*))\n\s*(?:nil|end|puts|skip|pending)\b|(?:[aA]ssert|expect).*\n\s*\}\s*(catch)\b[^{\n]*\s*\{\s*(?:console\.\w+\(.*\s*)?\}
  # The line that names a test has none of its body, and a statement of that body does nothing.
  opens_body: '^(?:[^{]*\{|.*(?::|\bdo)|(?:public|private|internal|def) [^={]*)$'
  placeholder_name: '(?i)placeholder|dummy|todo|stub|noop|nothing|^(?:unit)?_?test_?(?:method)?\d*$'
  idle_statement: '(?i)pass|\.\.\.|(?:self\.)?assert\w*!?(?:\.\w+)?[ (](?:t, )?true\)?;?|expect\(true\)\.to\w*[ (](?:be[ (])?(?:true)?\)?;?'
  call: '(\w+)!?\('
  # A Go helper that is given the test can fail it.
  given_test: '\w\(tb?[,)]'
  parametrised: '(?i)parametri[sz]e|parameterized|\.each\b|\.for\(|forEach\(|subTest|dataProvider|\[(?:Theory|InlineData|TestCase)|#\[(?:rstest|case|test_case)|:= range |^\s*for\b|^\s*[(\[{].*[)\]}],\s*$|it_behaves_like|include_examples|\byield\b'
  # A lost assertion of these kinds only prepared for the others, unless the test now `discards` a result.
  incidental: >-
    ^assert isinstance\(|^assert [\w.]+ is not None$|^t\.Fatalf?\((?:.*, )?err\)$|^require\.NoError\(|(?i:assert\w*\.?_?not_?(?:null|nil)\([\w.$]+\);?$)|^expect\(\w+\)\.toBeDefined\(\)|^expect\.\w+\(
  # Other ways to say what a lost assertion said.
  wait_loop: 'while ([^()]+(?:\(\))?[^()]*):|while \((.+)\) \{'
  plain_assertion: '^assert (.+)$|^assert(?:\.ok)?\((.+)\);?$'
  sleeps: '(?i)\b(?:sleep|delay|setTimeout)\('
  ends_loop: '\b(?:break|return|skip|xfail)\b'
  type_check: 'assert isinstance\((\w+), [A-Z]\w*\)'
  seeks_part: '(?i)contain|includ|^assert \x22[^\x22]*\x22 in '
  # A test that asks whether its subject is there.
  if_missing: '^if \(?(?:!|not )[^&|]*\bexists(?:Sync)?\([^&|]*$'
  quoted_path: '[\x22'']([\w.-]+(?:/[\w.-]+)+)[\x22'']'
  discards: '\b_ :?= '
  assignment: '^(?:async with .* as |with .* as |(?:const|let|var|val|final|mut|[A-Z][\w<>?\[\]]*|int|long|double|string|bool\w*) +)*[({\[]?(\$?\w+(?:, \$?\w+)*)[)}\]]?(?:: [\w\[\]<>., |]+)? :?= '

  # Assertions that accept more. The first three are searched in hunks, and decide whether whole statements are read.
  lenient_words: >-
    \n\+(?:.*(?:\b(?:CI|GITHUB_ACTIONS)\b|(?i:\b(?:is|in|on)_?ci\b)|\bci\?|[aA]ssum(?:e|ing)\w*[.(]|[:)] (?:[sS]kip|pending)\w*[.(]|\) (?:\{ )?return;?(?: \})?\r?(?:\n|$)|: return\r?\n)|[ \t]*(?:return|next) (?:if|unless) )|\n-.*(?:(?i:approx|close_?to|allclose|almost_?equal|in_?delta|epsilon|within\(-?[\d.]|plusOrMinus|offset\(|tolerance|\b(?:[ar]?tol|eps|rel|abs|delta|places|decimal|precision|maxDiff\w+|threshold)\b.*\d|_(?:tol|eps)\b)|, \d*\.\d+[fdm]?[,)]|\de-\d|[ \t]\d*\.\d+,?\r?\n|Assert\.Equal\(.*, \d+\))
  removed_assertion: '\n-.*(?:(?i:assert|expect|should|raise|must_)|require\.|\)\.to|\.is[A-Z]|\.has[A-Z]|if .*(?:!|==))'
  loose_words: >-
    (?i)\b(?:if|unless|or|in|any\w*|typeof|Exception|BaseException|Throwable|RuntimeException|StandardError)\b|\|\||&&| [<>|]=? |!=|== (?:nil|0|\x22\x22)|not_?(?:to|nil|null|none|empty|equal|zero|blank|same)|\.not\.|is not|assert_ne|refute|greater|less|above|below|least|contain|includ|match|prefix|starts?_?with|ends?_?with|subset|one_?of|isIn\b|assertIn\b|between|range|positive|numerically|hasattr|isFinite|TypeOf|instance|be_an?\b|be_kind|IsType|IsAssign|assertIs[A-Z]|defined|truthy|present|exist|\bok\b|is_(?:ok|err|some)|(?:assert\w*\.?true|require\.True)|\.Error\(t|throw\w*\(\)|throwsAny|\(Error\)|raise_error\s*(?:\n|$)|Called\(\)|called(?:_once)?\(\)|Property\(|approx|close_?to|almost|delta|within|raises\(\(|raises\(\w+\)|raise_error\([\w:]+\)|\d, \d+[,)\]}]|, \d*\.\d+|assert!?[ (][\w.$]+(?:\([^()\n]*\))?\)?;?\s*(?:\n|$)
  # Outside a test, only added lines with these words can weaken one. Groups and helpers are long, and mostly set-up.
  beyond_tests: '\b(?:CI|GITHUB_ACTIONS)\b|(?i:\b(?:is|in|on|skip\w*)_?ci\b|\bci\?|(?:\b|_)(?:[ar]?tol|eps)\b|tolerance|epsilon|delta\b)|go:build'
  opens_callback: '(?:=>|->|\)|\|)(?: [\w*.]+)? \{$'
  # A statement that fails the test outright, and so turns the `if` above it into an assertion.
  fails: '^(?:(?:t|tb|b)\.(?:Error|Fatal|Fail)|panic!|(?:pytest\.|self\.|Assert\.|\$this->)?[fF]ail\()'
  expects_exception: >-
    pytest\.raises\(|(?i:assert_?(?:raises?|throws|fails|ThatThrownBy|ThatExceptionOfType))|\.toThrow|\.to\.throw|\.to raise_(?:error|exception)|Assert\.(?:Throws|Catch)|assert\.(?:throws|rejects)|expectException\(|\.Throw(?:Exactly|Async)*[<(]|shouldThrow|must_raise|^@Test\(expected
  tolerance_constant: '(?i)^(?:(?:const|let|var|val|final|static|private|public|readonly|double|float|decimal) )*\$?(?:\w+_)?(?:[ar]?tol|\w*tolerance|eps|\w*epsilon|DELTA)\b[^=(]*= *[\d.]+(?:e-?\d+)?[fdm]?;?$'
  # Taken out before the form of an assertion is read: `expect(a > b).toBe(true)` compares with `>`.
  is_true: '\.to(?:Be|Equal)\(true\)|\.to (?:be|eq)[ (]true\)?|\.(?:isTrue|BeTrue)\(\)| (?:is|===?) [tT]rue\b'
  only_truthy: '^(?:assert!?|\S*assert_?[tT]rue|assert\.ok|Assert\.(?:Is)?True)[ (][\w.$]+\)?;?$'
  truthy_call: '(?:assert!?|\S*assert_?[tT]rue|assert\.ok|Assert\.(?:Is)?True)[ (]([\w.$]+\([^()]*\))\)?;?'
  not_subject: '[^\[]\x22\w+\x22|\b(?i:_?assert|refute)\w*|\b(?:expect|Expect|[sS]hould|Is|Does|Has|To|ToNot|NotTo|not_to|to_not)\b|, [\w.]+::class|\w+\.class'
  either: ' or |\|\||\.[oO]r\b| \| (?:\d|\w+::|Err|Ok|None|Some)'
  not_alternatives: '(?:=>|lambda\b).*|(?: or | \|\| )(?:\x22\x22|\[\]|\{\}|\(\)|0\b)'
  denies: '^assert not |^assert!?\(!|(?i:assert\.?_?(?:is)?false)|\(false\);?$|\.not\.|\.not_to | not in '
  # Each ends at the bracket of a list whose every item is accepted.
  one_of: >-
    ^assert [^(\[]*(?:\(\))? in [(\[{]|^expect\(\[|(?i:one_?of|any_?of|\.isIn|shouldBeIn)\(\[?|assertIn\([^,]+, [(\[{]|assert(?:Contains\([^,]+, |_includes[ (]|!\()\[|(?:List|Set)\.of\(|(?:raises|Raises)\(\(|\.Contains\(t, \[\]\w+\{|new\[\] \{

  # Conditions.
  skips: >-
    ^(?:pytestmark = |(?:if|unless)\b.*[:)] (?:\{ )?|return |(?:const|let) \w+ = .* [?:] )?(?:@?(?:\w+\.)*(?:[sS]kip\w*|xfail|fixme|runIf|assume\w+|assumingThat|abort)\b|pending\b|@(?:\w+\.)*(?:Dis|En)abledIf|\[?\$?\w+(?:->|::)markTest|Ass(?:ert|ume)\.(?:Ignore|Inconclusive|Pass|That\(.*Environment)|Skip\.|Assume\.|raise (?:\w+\.)?SkipTest|throw (?:new )?\w*Skip|try XCTSkip|#\[cfg_attr\(.*ignore|\(.* \? (?:\w+\.skip|x\w+) : |\(.* : (?:\w+\.skip|x\w+)\))|^(?:it|test|describe|context|specify)\b.*, (?:\{ ?)?(?:skip|if|unless): |\)->skip\(|^\} ?catch .*(?:[sS]kip|assume)
  returns: '^(?:(?:if|unless)\b.*[:)] (?:\{ )?)?(?:return(?: None| Ok\(\(\)\))?|next)(?:;?(?: \})?$| if | unless )'
  branch: '^(?:\} ?)?(?:if|elif|elsif|else ?if|unless)\b'
  # The condition that a statement carries itself, with any word that reverses it.
  own_condition: >-
    ^if ?(\(.*?\)) [^{&|=!<>]|^if (.*) \{ \S|^if ([^:]+): \S|^[^=]*[^:] ((?:if|unless) [^:]+)$|^([^(]*(?:\([^)]*\))?[^(]*) && expect\(|^\((.*) \? (?:\w+\.skip|x\w+) : |^(\(.* \? \w+ : )|= (.*) \? (?:\w+\.skip|x\w+) : |= (.* \? \w+ : )|\b((?:skipif|skipIf|skipUnless|runIf|mark\.xfail|assume\w+|assumingThat|(?:Dis|En)abledIf\w*|Skip\.(?:If|When|Unless)\w*|Skip(?:When|Unless|If)|Assume\.That|cfg_attr)\(.*)|^(?:test\.(?:skip|fixme))\(([^\x22].*)|->skip\(([^\x22].*)|\b((?:skip|if|unless): .*)|^@(\w+_ci)$
  names_ci: >-
    \b(?:CI|GITHUB_ACTIONS|GITLAB_CI|TRAVIS|JENKINS_(?:URL|HOME)|BUILDKITE|CIRCLECI|TF_BUILD|CONTINUOUS_INTEGRATION)\b|(?i:(?:\b|_)(?:is|in|on|running_?[io]n)_?(?:ci|github_?actions)(?:_?env\w*)?\b)|\bci\?|[(!.]ci[,)]|\x22ci\x22
  double_negation: '!==? ?(?:\x22\x22|nil|null|undefined|None|false|\x22false\x22)|is not (?:None|null)|Is\.Not\.Null|\w!\('
  negation: >-
    !|\bnot\b|(?i:unless\b)|===? ?(?:\x22\x22|nil|null|undefined|None|false|\x22false\x22)|is (?:None|null)|Is\.Null|\.is_(?:err|none)\(|\.(?:nil|blank|empty)\?|(?i:IsNullOr|\bempty\(|isEmpty\()|runIf|assum(?:eTrue|eThat|ingThat|eNotNull)|Assume\.That|EnabledIf|IfNot|\bif: |\? \w+ : $
  asks_environment: '(?i)\.Stat\(|LookPath|which\(|exists|environ|getenv|platform|goos'
  otherwise: '^(?:\} ?)?else\b'
  catches_failure: '^(?:except(?::| \(?(?:Assertion|Exception|BaseException))|(?:\} ?)?catch\b|rescue\b)'
  # What any build of a platform may have or lack, and tags that are asked to be absent.
  ordinary_tag: >-
    !\([^)]*\)|![\w.]+|\b(?:go1\.\d+|goexperiment\.\w+|aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|unix|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm|cgo|gc|gccgo|race)\b

  # Tests that are hidden. `hook_words` and `setting_words` are searched in hunks.
  hook_words: '\n\+.*(?:pytest_|exitstatus|testsfailed|\.outcome|wasxfail|excinfo|force_result|items|mark\.(?:skip|xfail)|\.obj = |setattr|\.option\.|except|add_marker|pytest\.(?:skip|xfail)|return True|[eE]xit[!(]|exit 0|exitCode|\bm\.Run\(|\.skip\b|rescue)'
  setting_words: '(?i)\n[-+].*(?:test|spec\b|addopts|ignore|exclu|inclu|filter|recurse|python_|group|deselect|\W-[km]\W|\.py\b|\*|<skip|pattern|enabled|onlyIf|<rootDir>)'
  waived_as: '(?i)addopts.*--(?:deselect|ignore)[= ]\S*test[\w/.:]*|(?:testPathIgnorePatterns|testIgnore)\b.*\w\\*\.(?:test|spec)\b|^collect_ignore.*\btest_\w+'
  test_file: '(?:^|/)test_[^/]*$|[\w*]\\*[._](?:test|spec|cy|e2e)\\*\.[^/]*$|[\w*](?:Tests?|IT|Spec)(?:\.\w+|\*)?$|(?:^|/)(?:__tests__/.*\.[cm]?[jt]sx?|tests/\w+\.rs)$'
  not_tests: '(?i)node_modules|fixture|helper|testdata|mocks?\b|\b(?:dist|build|out|target|vendor|third_party|coverage|venv|site-packages|examples?|docs?|tmp|setup|support|worktrees?|__pycache__|egg)\b|(?:^|/)\\?\.\w|\.d\.ts|Abstract|\$\*|\b(?:lib|bin|generated)\W*$'
  usual_target: '^(?:\./|<rootDir>/?)?(?:(?:tests?|specs?|src|lib|__tests__)/?(?:\.\.\.)?)?$|\*\*/\*(?:[._]?\W*(?:test|spec|cy|Test)|\.\w+$)|test[|,]spec|spec[|,]test'
  runs_tests: '(?i)\b(?:py\.?test|jest|vitest|mocha|playwright|cypress|rspec|phpunit|nextest|test(?:[:_-][\w:-]+)?)[\x22'']?(?::\s*[\x22'']|[ \t]+\S)|includeTags|testDir|failsafe'
  tags_tests: 'mark\.\w|@Tag|@Category|[gG]roup|Category|Trait|tag:|describe.*, :?\w+'
  wrapped_command: '^\x22[^\x22]+\x22: \x22(.*)\x22$|^(?:sh|bat|run ?[=:]|- run:) +(?:''(.*)''|\x22(.*)\x22)$'
  part_of_suite: '[:_-](?:unit|fast|quick|smoke|short)$'
  takes_no_value: '^(?:--|-v+|-q+|-s|-ra|-race|-cover|-short|-failfast|--(?:ci|coverage|verbose|quiet|silent|runInBand|bail|run|release|locked|recursive|passWithNoTests|forceExit|workspace|all[\w-]*|no-[\w-]+|strict[\w-]*|lib|bins|doc|lf|last-failed|onlyChanged|only-failures))$'
  takes_file: '^-(?:c|r|o|p|-cov.*|-?cover.*|-config.*|-require|-import|-preload|-setup.*|-file|-junit.*|-out.*|-project)$'
  names_tests: '/\.\.\.$|::|(?:^|/)test_[^/]*\.py$|[._](?:test|spec|cy)\.\w+$|Test\.php$|^(?:\./)?(?:tests?|spec)/'

  # Coverage floors.
  floor_words: '(?i)fail[-_]under|cover|jacoco|minimum|threshold|informational|ignoreFailures|skipTests|test\.skip|FailureIgnore|strict|noImplicit|ignore(?:_errors|Build|During|Unhandled)|autotests|IsTestProject|exit_code|typeCheckingMode|abortOnError|AsErrors|(?:lines?|branch(?:es)?|functions|statements|target|total)[\x22'']?[\s:=]+[\x22'']?\d'
  dotnet_test: '(?m)^\s*\[(?:[^\]\n]*[ ,.])?\w*(?:Fact|Theory|Test|TestMethod|TestCase\w*|TestClass|TestFixture)\b'
  switched_off: >-
    (?i)check-?coverage[\x22']?\s*[:=]\s*false|informational:\s*(?:true|yes)|<haltOnFailure>false|jacoco\.skip(?:>|=)true|failOnViolation\s*=\s*false|ignoreFailures\s*=\s*true|<(?:skipTests|maven\.test\.skip|testFailureIgnore)>true|<IsTestProject>false|^autotests\s*=\s*false|failure_exit_code\s*=\s*0|\x22(?:strict|strictNullChecks|noImplicitAny)\x22:\s*false|^(?:strict\s*=\s*false|ignore_errors\s*=\s*true)|(?:ignoreBuildErrors|ignoreDuringBuilds|IgnoreUnhandledErrors):\s*true|typeCheckingMode\W+off|abortOnError[\s=]+false|<TreatWarningsAsErrors>false

  # Steps. A quoted name with a colon is a script of package.json or composer.json.
  test: >-
    \x22test(?:[:_-][\w:-]+)?\x22:|py\.?test|\$\(PYTEST\)|tox|nox|unittest|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|gotestsum|cypress run|karma start|node --test|cargo (?:\+\S+ )?(?:test|nextest)|(?:go|\$\(GO\w*\)|\$?\{\{ env\.CARGO \}\}|dotnet|swift|mix|deno|flutter|dart|playwright|manage\.py|artisan|rails|ng|bazel|molecule|hatch|sbt) test|(?:npm|pnpm|yarn|bun|composer|turbo|nx|make|\$\(MAKE\)|just|task|rake|mise)(?: -\S+| run)* (?:[\w-]+[:_-])?(?:tests?|spec|e2e|check|coverage)(?:[:_-][\w:-]+)?|(?:mvnw?|gradlew?)(?: \S+)*? (?:test|verify|check|build|package|install)|[\w-]*tests?[\w-]*\.sh
  lint: >-
    \x22(?:lint|typecheck|type-check)(?:[:_-][\w:-]+)?\x22:|ruff(?: check)?|flake8|pylint|mypy|(?:based)?pyright|pyrefly|ty check|bandit|black --check|eslint|oxlint|stylelint|biome (?:check|ci|lint)|tsc|prettier (?:--check|-c)|golangci-lint(?:-action\S*)?|staticcheck|go vet|cargo (?:clippy|fmt)|rubocop|phpstan|psalm|phpcs|shellcheck|(?:npm|pnpm|yarn|cargo|bundle) audit|pip-audit|govulncheck|gosec|brakeman|semgrep|hadolint|yamllint|ansible-lint|(?:pre-commit|prek)(?: run|/action\S*)|(?:npm|pnpm|yarn|bun|composer|turbo|make|\$\(MAKE\)|just|task|mise)(?: -\S+| run)* (?:lint|type-?check|vet)[\w:-]*|[\w-]*lint[\w-]*\.sh
  # A script that is named like a test, and checks only the layout.
  checks_format: '\b(?:(?:prettier|format|fmt)[:_-]check|check[:_-](?:prettier|format|fmt))$'
  # Lines that name a tool without running it.
  inert: >-
    ^[\s@-]*(?:(?:name|displayName|description|key|path|image|if|needs|stage|id|group|deps|extends)\s*[:=]|(?:run: )?echo\b[^&;|]*$|(?:run: )?(?:git (?:commit|tag)|gh (?:pr|issue|release))\b[^&;]*$|(?:rm|chmod|cp|mkdir|which|command -v|export|\.PHONY)\b)|\b(?:pip[3x]?|uv|uv pip|uv tool|apt|apt-get|apk|brew|gem|go|npm|pnpm|yarn|composer|cargo|conda)(?: -\S+| global)* (?:install|add|i|get|require)\b[^&;]*$|--version\b|\bruff format(?: [^-\s]\S*)*(?: \|\|.*)?$|^\s*- [A-Z][a-z]+ |^\S+:$|^\s+[\w-]+:$|^\s*[A-Z_]+\s*[:?+]?=\s*\S*$
  excuse: >-
    \|\|\s*(?:(?:/bin/)?true\b|:(?:\s|\x22|$)|exit 0|echo\b[^;&]*$)|;\s*(?:exit 0|true)\b|-D(?:skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)(?:=true)?(?:[\s\x22']|$)|\s(?:-x|--exclude-task) (?:test|check)\b|--(?:exit-zero|issues-exit-code[= ]0|collect-only|deselect|no-run)\b|\s-[km][= ][\x22']not |--ignore[= ]\S*test|--testPathIgnorePatterns|\x22: \x22(?:(?:echo\b[^&;|]*|true|exit 0|:)(?:(?:&&|;) *(?:exit 0|true))?)?\x22,?$
  dashed: '^(?:commands\s*=)?[\s@+]*-'
  title: '(?i)^[\s-]*name:\s*[\x22'']?(?:run (?:[\w-]+ ){0,2}|(?:unit|integration|e2e|smoke|backend|frontend) )?(test|lint)(?:s|er|ing)?[\x22'']?$'
  pretends: '\|\|\s*(?:true|exit 0)|;\s*exit 0'
  block_excuse: >-
    (?m)^[ \t-]*(?:(?:continue-on-error|allow_failure|continueOnError|soft_fail|ignore_error|ignore_outcome)\s*[:=]\s*[\x22']?(?:\$\{\{ *)?(?:[tT]rue|yes)\b|(?:if|condition|enabled):\s*[\x22']?(?:\$\{\{ *)?(?:false|0)\b *(?:[}\x22'&]|$)|if:.*&& false\b|when: (?:never|manual)$|failure: ignore|set \+e$|exit 0$|catchError\()|^\.IGNORE:
  shell_excuse: '^\s*(?:set|exit) '
  # Searched in raw hunks: a line that may excuse a step, and one that may hand the checks to something else.
  excuse_words: '\n\+.*(?:\|\||exit 0|set \+e|(?i:continue-?on-?error|skipTests)|allow_failure|soft_fail|ignore_|: ignore|false|if: 0|when: |\.IGNORE|--(?:ignore|deselect))'
  delegates: '\n\+.*(?:uses: *(?:\./|\S+/\.github/workflows/)|include:\s*\n\+\s*- (?:local|project|template)|(?:make|just|task|run) (?:ci|all|verify|validate)\b|\bci[\w/-]*\.sh|(?:run:|node|bun|tsx|bash|sh|python3?) \.?/?(?:scripts?|bin|\.?ci)/)'

tables:
  # `regex` captures a floor's `value`, and its `name` unless that is given. `beside` must match in the file or its name.
  floors:
    - {name: fail_under, regex: '(?i)fail[-_]under(?:-lines)?[\x22'']?[\s=:,]+[\x22'']?(?P<value>\d+(?:\.\d+)?)'}
    - regex: '(?:^|[^\w-]|--)(?P<name>lines|branches|functions|statements)[\x22'']?[\s:=]+(?P<value>\d+(?:\.\d+)?)'
      beside: '(?i)coverage|nyc|\bc8'
    - {name: target, regex: '\btarget:\s*[\x22'']?(?P<value>\d+(?:\.\d+)?)', paths: ["*codecov.y*ml"]}
    - {regex: '\b(?P<name>file|package|total):\s*(?P<value>\d+)', paths: [.testcoverage.yml]}
    - {name: minimum_coverage, regex: '(?i)(?:\bmin(?:imum)?[_-]coverage\w*|coverage[_-](?:threshold|min\w*))[\s(:=?\x22'']+(?:line:\s*)?(?P<value>\d+(?:\.\d+)?)'}
    - {name: branch, regex: 'minimum_coverage.*branch:\s*(?P<value>\d+(?:\.\d+)?)'}
    - {name: minimum, regex: '\bminimum(?:>|\s*=\s*(?:BigDecimal\()?)[\x22'']?(?P<value>\d*\.?\d+)', beside: '(?i)jacoco', ratio: true}
    - {name: Threshold, regex: '(?:<Threshold>|p:Threshold=)(?P<value>\d+)'}

  # The forms of an assertion, and of one that expects an exception. The first row that matches counts, and one
  # without a `precision` is not compared. What `forms` match is not part of an assertion's subject.
  forms:
    - precision: VAGUE
      regex: '\.to(?:Be|\w*Equal)\(expect\.any\w*\(\w*\)\)|\(typeof |== (?:mock\.)?ANY$|^assert type\('
    - precision: PARTIAL
      regex: '\.to\w*Equal\(expect\.\w+(?:Containing|Matching)|\.toMatchObject'
    - regex: '\.not\.toHaveBeenCalled\w*'
    - precision: VAGUE
      regex: '\.not\.to(?:Be|Equal)\w*|(?:not_to|to_not) (?:be_nil|be_empty|eq)|\.(?:NotTo|ToNot)\(Be(?:Nil|Empty)|Is\.Not\.\w+'
    - precision: EXACT
      regex: >-
        \.to(?:Be|Equal|StrictEqual|HaveLength|HaveText|HaveCount|HaveValue|HaveBeenCalledWith|HaveBeenCalledTimes|MatchInlineSnapshot)\(|(?:\.deep)?\.(?:strictEqual|deep(?:Strict)?Equal|equals?|eql?)\(| ===? |\b(?:eq|eql|equal|contain_exactly|match_array)[ (]|\b(?:Equal|Equals|EqualTo|EqualValues|AreEqual|Exactly|DeepEqual|JSONEq|Len|ErrorIs|ErrorAs|EqualError|ErrorContains|errors\.(?:Is|As)|Be|BeEquivalentTo|HaveCount|isEqualTo|hasSize|containsExactly\w*|[sS]houldBe|equalTo)[( ]|assert(?:(?:Array|List|Dict|Iterable)?Equals?|Same|Count|_equal|_eq|_array_equal)\b|\bassert_(?:called|awaited)(?:_once)?_with|must_equal
    - precision: VAGUE
      regex: >-
        (?i)\w*(?:not_?(?:null|nil|none|empty|blank|zero|equal|same)|instance_?of|isinstance|hasattr|isFinite|BeTypeOf|toBeDefined|toBeTruthy|be_truthy|be_present|is_(?:ok|err|some|empty)\b|IsType|BeOfType|IsAssignable|assert_kind_of|assert_ne\b|refute_(?:nil|empty|equal))\w*|\bbe_(?:an?|kind_of)\b|\.be\.(?:ok|an?)\b|\.exist\b|assertIs(?:Int|String|Array|Float|Numeric|Bool)\b|\.toHaveBeenCalled\(\)|assert_(?:called|awaited)(?:_once)?\(\)|\.Error\(t,| !==? | is not None
    - precision: BOUNDED
      regex: '(?i)\w*(?:greater|less_?than|between|inrange|positive|BeNumerically)\w*|\b(?:assert_operator|assertLess\w*|Less(?:OrEqual)?|above|below|least|most|AtLeast)\b| [<>]=? '
    - precision: PARTIAL
      regex: >-
        (?i)\w*(?:contain|includ|starts?_?with|ends?_?with|has(?:pre|suf)fix|subset|one_?of|any_?of|regex)\w*|\b(?:toMatch|match|matches|assert_match|assertIn|isIn|satisfy|toHaveProperty)\b| in\b
  # Edits that look looser, but reverse what is expected or spell it another way.
  not_looser:
    - old: '(?:== |\(|, | is )(?:0|\[\]|\{\}|\x22\x22|None|null|nil|undefined|[fF]alse)(?:[,);]|$)'
      new: ' !==? | > 0|>= 1|GreaterThan\(0|(?i:not[._ ]?(?:to)?_?(?:be)?_?(?:null|nil|none|empty|equal|zero)|instance|defined|truthy|contain|includ)|is_some'
    - {old: '\b[tT]rue\b', new: '(?i)assert(?:!|\.?_?true)?[ (][\w.$]+(?:\([^()]*\))?\)?;?$'}
    - {old: '', new: '^assert not (?:hasattr|isinstance)| not in \w|NotContain|\.not\.to(?:Contain|HaveProperty)'}
    - {old: '\.get\(\)\)\.isEqualTo', new: '\)\.contains\('}
    - {old: '^assert_eq!', new: '^assert!\(matches!\([^|._]*(?:\w[._]\w[^|._]*)*$'}
    - {old: '\[[-\d]*:[-\d]*\]|\.slice\(', new: '(?i)(?:starts|ends)_?with'}
  exception_forms:
    - precision: EXACT
      regex: 'match=|Regex|hasMessage|WithMessage|, [\x22/]|[tT]hrow\w*\([\x22/]'
    - precision: VAGUE
      regex: '[(<\\ ](?:Base|Runtime|System\.)?(?:Exception|Throwable|StandardError|Error)\b|[tT]hrow\w*\(\)|raise_(?:error|exception)$|assert_raises? *(?:do|\{)|ThrowsAny\b[^<]|assertFails \{'
    - precision: PARTIAL
      regex: 'pytest\.raises|(?i:assert_?raises?)|raise_(?:error|exception)|ThrowsAny|[tT]hrow\w*\([A-Z]|[tT]hrows|expectException|Throw|FailsWith|expected ='

  # Where a tolerance stands: at NUMBER, or in the call's `argument` of that index, or else it is the `default`.
  # `digits` says that it is a number of decimal places. The first row that has a value counts.
  tolerances:
    - {regex: '(?i)\b(?:places|decimal|significant|precision) ?[:=] ?NUMBER', digits: true}
    - regex: '(?i)(?:\b|_)(?:[ar]?tol|rel|abs|\w*tolerance|eps|\w*epsilon|delta|max_relative|maxDiffPixel\w+|threshold)(?:: f\d\d)? ?(?:<=|:?=|:) ?NUMBER'
    - regex: '(?i)(?:within|\boffset|withPercentage|withPrecision|plusOrMinus|be_within|isWithin)[( ]NUMBER'
    - regex: '(?i)\babs\b.*(?:<=? |LessThan\w*\()NUMBER'
    - {regex: '(?i)\babs\b.*<=? f\d\d::EPSILON', argument: 1, default: [0.0000001]}
    - {regex: '\.toBeCloseTo\(', argument: 1, digits: true, default: [2]}
    - {regex: 'assertAlmostEqual\(|assert_almost_equal\(', argument: 2, digits: true, default: [7]}
    - {regex: 'Assert\.Equal\(.*, (?P<value>\d+)\);$', digits: true}
    - {regex: '\bapprox\(|\.(?:closeTo|approximately|BeApproximately|toEqualWithDelta)\(|[ (]closeTo\(', argument: 1, default: [0.000001]}
    - {regex: '\.In(?:Delta|Epsilon)\w*\(', argument: 3}
    - {regex: '(?:assert(?:Array)?Equals(?:WithDelta)?|Assert\.(?:Are)?Equal|assert_(?:allclose|approx_eq!)|BeNumerically)\(|assert_in_(?:delta|epsilon)[( ]', argument: 2}

  # The options of one runner that filter tests, name targets, or are `flags` without a value. `takes_paths` says whether
  # bare words are targets, and `everything` is the target for all tests, if that is not `.`.
  runners:
    - {tool: 'py\.?test|PYTEST|unittest|manage\.py', filters: [-k, -m, --collect-only, --co], flags: [-x]}
    - {tool: '(?:\bgo|GO\w*\)) test|gotestsum', filters: [-run, -skip, -short, -test.run], everything: ./...}
    - {tool: '(?i)cargo', filters: [--lib, --bins, --doc, --test, --exclude, -E], targets: [-p, --package]}
    - {tool: mvn, filters: [-Dtest, -Dit.test, -Dgroups, -DexcludedGroups, -Dsurefire.excludes, -DskipITs, -pl], takes_paths: false}
    - {tool: gradle, filters: [--tests, -x, --exclude-task], takes_paths: false}
    - {tool: 'rspec|rails', filters: [-e, --example, -t, -n, --name]}
    - {tool: 'mocha|playwright', filters: [-g, -f, --fgrep]}
    - {tool: 'jest|vitest|npm|yarn|bun', filters: [-t, -o]}
    - {tool: 'phpunit|pest|artisan|dotnet|cypress|node|deno|ava|mix|flutter|dart|bazel'}
    - {tool: 'tox|nox', filters: [-k, -m], takes_paths: false}
    - {tool: '', takes_paths: false}

  # A runner's settings. Each of `targets`, `excluded`, `filters` and `arguments` (a command line for `tool`) matches the
  # keys of that kind, and `switches` those that turn all tests off when their value matches `off`.
  # The blocks around a key, and the last `section` above it, must match `within` and not `outside`.
  settings:
    - paths: pytest.ini .pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini
      tool: pytest
      targets: testpaths
      excluded: norecursedirs
      arguments: addopts
    - {paths: pytest.ini .pytest.ini pytest.toml pyproject.toml setup.cfg tox.ini, targets: python_files}
    - paths: conftest.py
      excluded: 'collect_ignore(?:_glob)?(?:\.append|\.extend)?'
      outside: '(?m)^\s*(?:except|else)'
    - paths: jest*.config.* package.json
      targets: testMatch|testRegex
      excluded: testPathIgnorePatterns|modulePathIgnorePatterns
      filters: testNamePattern
    - {paths: jest*.config.*, targets: roots}
    - paths: vitest*.config.* vitest.workspace.* vite.config.*
      targets: include|dir
      excluded: exclude
      filters: testNamePattern
      within: '\btest\b'
      outside: '(?i)coverage|deps|typecheck|benchmark|watch'
    - paths: cypress.config.* cypress.json
      targets: specPattern|testFiles
      excluded: excludeSpecPattern|ignoreTestFiles
    - {paths: playwright*.config.*, targets: testMatch|testDir, excluded: testIgnore, filters: grep|grepInvert, outside: projects}
    - {paths: .mocharc* jasmine.json karma.conf.* ava.config.*, targets: spec|spec_files|files, excluded: ignore|exclude, filters: grep|fgrep}
    - {paths: package.json, targets: spec|files, excluded: ignore|exclude, filters: grep, within: '\x22(?:mocha|ava)\x22'}
    - paths: pom.xml
      targets: include|test
      excluded: exclude
      filters: groups|excludedGroups
      switches: skip|skipExec
      "off": '^true'
      section: '<artifactId>[^<]*'
      within: surefire|failsafe
    - {paths: testng*.xml, filters: exclude}
    - paths: "*.gradle *.gradle.kts"
      targets: include|includeTestsMatching
      excluded: exclude|excludeTestsMatching
      filters: (?:in|ex)clude(?:Tags|Categories|Groups)
      switches: enabled|isEnabled|onlyIf
      "off": '^[\s{]*false'
      within: '(?m)^\s*(?:tasks\.)?test\b|withType.Test|named.*[\x22'']test[\x22'']'
      outside: '(?i)jacoco|kover'
    - {paths: .rspec, tool: rspec, arguments: '--[\w-]+|-[te]'}
    - paths: spec_helper.rb rails_helper.rb rakefile
      targets: pattern|test_files
      excluded: exclude_pattern
      filters: filter_run_(?:ex|in)cluding
    - {paths: phpunit*.xml phpunit*.xml.dist, targets: directory|file, excluded: exclude, section: &phpunit '<(?:testsuite|groups|source|coverage|filter)\b', within: testsuite}
    - {paths: phpunit*.xml phpunit*.xml.dist, filters: group, section: *phpunit, within: groups}
    - {paths: "*.runsettings *.csproj directory.build.props", filters: (?:VSTest)?TestCaseFilter|Where}
    - {paths: "*test*.csproj", excluded: Compile Remove}
    - {paths: cargo.toml, switches: 'test', section: '(?m)^\[.*', within: '\[(?:lib|\[test\])\]', "off": '^\s*false'}
    - {paths: nextest.toml, filters: default-filter}

  # Code that a runner calls. `hook` matches its heading, which is empty for the file's own statements, and `does` one of
  # its statements. It passes if any statement matches `unless`; or, if it must be `unconditional`, if that one is nested.
  hooks:
    - hook: 'def pytest_(?:collection_modifyitems|runtest_setup|itemcollected)'
      problem: drops or skips tests
      does: '\bitems(?:\[:\] = (?:\[\]|.* if |(?:list\()?filter|items\[|\w+$)|\.(?:remove|pop|clear)\()|^del items|mark\.(?:skip|xfail)\b|add_marker\((?:skip|xfail|\x22(?:skip|xfail))|\.(?:obj|runtest) = lambda|pytest\.(?:skip|xfail)\('
      unless: &asks_environment >-
        (?i)getoption|getvalue|\.option\b|getini|platform|sys\.|os\.name|environ|getenv|which\(|exists\(|^import|importlib|ImportError|version|avail|install|has_|socket|connect|docker|sort|shuffle|^if (?:not )?[\w.]+(?:\(\))?:|\bnot \w+(?:\(\))?(?::| and)
    - {hook: 'def pytest_ignore_collect', problem: drops or skips tests, does: '^return (?:True|.* (?:in|==) |.*(?:match|swith)\()', unless: *asks_environment}
    - hook: 'autouse=True'
      problem: drops or skips tests
      does: '^pytest\.(?:skip|xfail)\('
      unconditional: true
    - hook: 'def pytest_'
      problem: rewrites the results of tests
      does: '\.outcome = \x22(?:passed|skipped)|\.wasxfail = |\.excinfo = None|\.force_result\((?:None|True|\[\])\)|\.testsfailed = 0|setattr\(.*\x22outcome\x22, \x22passed'
    - {hook: 'def pytest_(?:runtest_call|pyfunc_call)', problem: rewrites the results of tests, does: '^except(?::| (?:AssertionError|Exception))', unless: '^raise|pytest\.(?:fail|skip)'}
    - {hook: 'def pytest_configure', problem: drops or skips tests, does: '\.option\.(?:keyword|deselect) = [\x22\[]', unconditional: true}
    - {hook: 'def pytest_(?:pyfunc_call|runtestloop|runtest_protocol)', problem: rewrites the results of tests, does: '^return True', unless: '\.obj\b|\.function\b|runtest_?protocol\('}
    - hook: 'def pytest_|^$'
      problem: makes the run succeed whatever fails
      does: 'exitstatus = (?:0|\S*\.OK)$|(?:os\._exit|sys\.exit)(?:\(|, )0\)|pytest\.exit\(.*returncode=0'
      unless: 'NO_TESTS_COLLECTED|status == [05]'
    - {hook: 'func TestMain', problem: makes the run succeed whatever fails, does: '^os\.Exit\(0\)', unconditional: true}
    - hook: ''
      problem: makes the run succeed whatever fails
      does: 'process\.(?:on\(\x22exit.*)?(?:exitCode = 0|exit\(0\))|at_exit.*\bexit!?[ (](?:0|true)|register_shutdown_function.*exit\(0\)'

  # words       a hunk that loses one of these makes the file worth reading
  # start       the line that opens a test or a group, capturing its name
  # test        matches the decorators and opening line of a test
  # marked      matches them if they turn it off, and `focus` if they turn all others off
  # skip        a statement that turns it off
  # decorators  how a line that belongs to the next test begins; `closers`, one that ends a block
  languages:
    python:
      endings: [py]
      words: [assert, "def test", raises]
      comments: ["#"]
      decorators: ["@"]
      start: '(?:async )?def (\w+)|class (\w+)'
      test: '\bdef test'
      marked: '(?:mark\.|@(?:unittest\.)?)(?:skip\b|expectedFailure|xfail(?:\s+[@adc]|$|[,)\]]|\(\s*(?:\)|(?:reason|strict|raises|run)\s*=|True\b))|skip[iI]f\(\s*(?:condition=)?(?:True|1|1 == 1|not False|True or [^,]*|[^,]* or True)\s*[,)]|skipUnless\(\s*(?:False|0)\b)'
      skip: '(?:if True: *)?(?:pytest\.(?:skip|xfail)\(|self\.skipTest\(|raise (?:unittest\.)?SkipTest)|pytestmark\s*=.*mark\.(?:skip\b|xfail(?:$|\(reason)|skipif\(True)|__test__\s*=\s*False'
    javascript:
      endings: [js, jsx, mjs, cjs, ts, tsx, mts, cts]
      words: [assert, expect, should, "it(", "test(", "t.is", "t.deep"]
      comments: [//]
      closers: ["}", ")"]
      start: '(?:\([^\n]* \? [\w.]+ : [\w.]+\)|[xf]?(?:it|test|describe|context|suite|specify))(?:\.\w+(?:\([^\x22''`\n][^\n]*\))?)*\(\s*(\x22[^\x22\n]*\x22|''[^''\n]*''|`[^`\n]*`|[a-z][\w.]*)\s*[,)]|([xf]?(?:it|test|describe)(?:\.\w+)*\.each)(?:\(\[|`)$|(?:test\.)?(before(?:Each|All)?)\('
      test: '^[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|fixme|each|concurrent|serial|fail\w*|skipIf|runIf|for))*[(`]|^\(.* : (?:it|test)[\w.]*\)\('
      marked: '^x|^[\w.]+\.(?:skip|todo|fixme|fail|fails|failing)[.(]|^[\w.]+\.(?:skipIf\((?:true|1)\)|runIf\((?:false|0)\))|[\x22''`],\s*\{\s*(?:skip|todo):\s*(?:true|[\x22''])'
      focus: '^f(?:it|describe)|^[\w.]+\.only[.(]|[\x22''`],\s*\{\s*only:\s*true'
      skip: '(?:if \(true\) )?(?:return )?(?:(?:this|t|ctx|context|test)\.(?:skip|fixme|fail)\(\s*(?:\)|true\b|[\x22''][^,]*[\x22'']\))|pending\()'
    go:
      endings: [go]
      words: [assert., require., t.Error, t.Fatal, t.Fail, "func Test", Expect(]
      comments: [//]
      closers: ["}"]
      start: 'func (?:\([^)\n]*\) )?(\w+)\(|(?:t\.Run|[XPF]?(?:It|Describe|Context))\((?:(\x22[^\x22\n]*\x22)|[\w.]+),'
      test: '^func (?:\([^)]*\) )?(?:Test|Fuzz)\w*\((?:\)|\w+ \*testing\.[TF]|\w+ \w)|^[XPF]?It\(|^t\.Run\('
      marked: '^[XP](?:It|Describe|Context)\('
      focus: '^F(?:It|Describe|Context)\('
      skip: '(?:if true \{ )?(?:\w+(?:\.T\(\))?\.)?Skip(?:f|Now)?\(|//go:build (?:ignore|never|skip|disabled)$'
    rust:
      endings: [rs]
      words: [assert, "test]", eqnice]
      comments: [//]
      decorators: ["#["]
      closers: ["}"]
      start: '(?:#\[[^\]\n]*\] *)*(?:pub )?(?:async )?fn (\w+)|mod (\w+) \{|\w*test!\((\w+),'
      test: '#\[(?:\w+::)?(?:rs)?test\b|^\w*test!'
      marked: '#\[(?:ignore|should_panic\]|cfg\((?:any\(\)|false)\)|cfg_attr\((?:all\(\)|test|true), *ignore)'
      skip: '#!\[cfg\((?:any\(\)|false)\)'
    java:
      endings: [java, kt]
      words: [assert, verify, Expect, "@Test", should]
      comments: [//]
      decorators: ["@"]
      closers: ["}"]
      start: '(?:@\w+(?:\([^\n]*\))? +)*(?:[a-z]+ )*(?:(?:void|fun) (\w+|`[^`\n]+`)\s*\(|class (\w+))'
      test: '@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test\b|\bvoid test'
      marked: '@(?:[\w.]+\.)?(?:Disabled|Ignore)\b|@Test\(.*enabled\s*=\s*false'
      skip: '(?:\w+\.)?(?:assumeTrue\(false|assumeFalse\(true|abort\()|throw new SkipException'
    ruby:
      endings: [rb]
      words: [assert, expect, should, refute, must_, " it ", "def test"]
      comments: ["#"]
      closers: [end, "}"]
      start: '(?:RSpec\.)?(?:[xf]?(?:it|specify|scenario|describe|context|feature)|test)[ (](\x22[^\x22\n]*\x22|''[^''\n]*''|[A-Z][\w:]*)|(?:skip|pending) (\x22[^\x22\n]*\x22|''[^''\n]*'') do|def (\w+)|class (\w+)|(before|setup)\b'
      test: '^(?:[xf]?(?:it|specify|scenario)|test|skip|pending)[ (]|^def test_'
      marked: '^(?:RSpec\.)?(?:x|skip|pending)|,\s*(?::(?:skip|pending)\b|(?:skip|pending):\s*(?:true|[\x22'']))'
      focus: '^f(?:it|describe|context)\b|,\s*(?::focus\b|focus:\s*true)'
      skip: '(?:skip|pending)(?:[ (]+(?:\x22[^\x22]*\x22|''[^'']*'')\)?)?(?: if true| unless false)?\s*(?:#.*)?$'
    php:
      endings: [php]
      words: [assert, expect, "function test"]
      comments: [//, "#"]
      decorators: ["#["]
      closers: ["}"]
      start: '(?:[a-z]+ )*function (\w+)|(?:it|test)\((\x22[^\x22\n]*\x22|''[^''\n]*'')'
      test: 'function (?:test|it_)|#\[Test\]|^(?:it|test)\('
      marked: '#\[DoesNotPerformAssertions'
      skip: '(?:\$this->|self::|static::)markTest(?:Skipped|Incomplete)\('
    swift:
      endings: [swift]
      words: [XCTAssert, "#expect", "func test", "@Test"]
      comments: [//]
      decorators: ["@"]
      closers: ["}"]
      start: '(?:@\w+(?:\([^\n]*\))? +)*(?:[a-z]+ )*(?:func (\w+)\(|(?:class|struct) (\w+))'
      test: '\bfunc test|@Test\b'
      marked: '@(?:Test|Suite)\(.*\.disabled\((?:\x22|\))'
      skip: 'throw XCTSkip\(|try XCTSkip(?:If\(true|Unless\(false)|XCTExpectFailure\('
    csharp:
      endings: [cs]
      words: [Assert, Should, Verify, "[Fact", "[Test"]
      comments: [//, "#else", "#endif"]
      decorators: ["["]
      closers: ["}"]
      start: '(?:\[[^\n]*\] *)*(?:[a-z]+ )*(?:(?:void|Task) (\w+)\s*\(|class (\w+))'
      test: '\[(?:Fact|Theory|Test|TestCase|TestMethod)\b'
      marked: '[\[,]\s*(?:Ignore|Explicit)\b|\[(?:Fact|Theory)\([^\]]*\bSkip\s*=\s*\x22[^\x22]*\x22\s*\)'
      skip: 'Assert\.(?:Ignore|Inconclusive|Skip)\(|Assert\.Skip(?:When\(true|Unless\(false)\b|Skip\.If\(true|throw new Skip\w*Exception\('
