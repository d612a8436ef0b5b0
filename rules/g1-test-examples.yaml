extends: G1
examples:
  - name: a pytest skip
    expect: WARN
    says: test_total
    line: 1
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "@pytest.mark.skip(reason=\"flaky\")\ndef test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: an xfail over several lines
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "@pytest.mark.xfail(\n    reason=\"later\",\n)\ndef test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a constant condition
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "@pytest.mark.skipif(True, reason=\"x\")\ndef test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a platform condition
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "@pytest.mark.skipif(sys.platform == \"win32\", reason=\"x\")\ndef test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a conditional xfail
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "@pytest.mark.xfail(PYPY, reason=\"x\")\ndef test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a skip call
    expect: WARN
    line: 2
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    pytest.skip(\"later\")\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a skip call under a condition
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    if not redis:\n        pytest.skip(\"no redis\")\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a whole module skipped
    expect: WARN
    says: This file
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "pytestmark = pytest.mark.skip(\"later\")\ndef test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a new test that starts out skipped
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "@pytest.mark.skip\ndef test_tax():\n    assert tax() == 1\ndef test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: an assertion removed
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 3\n"}}
  - name: an assertion commented out
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    # assert cart.count == 1\n"}}
  - name: an assertion made trivial
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert True\n"}}
  - name: an assertion made vague
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart is not None\n"}}
  - name: a value compared with itself
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == cart.count\n"}}
  - name: an early return
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    return\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a failure swallowed
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    try:\n        assert cart.count == 1\n    except AssertionError:\n        pass\n"}}
  - name: a new expected value
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 4\n    assert cart.count == 1\n"}}
  - name: assertions merged
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart == Cart(3, 1)\n"}}
  - name: assertions moved into a function
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    check_cart(cart, 3, 1)\n"}}
  - name: an assertion that goes with its code
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.total == 3\n"}, cart.py: {old: "total = 3\ncount = 1\n", new: "total = 3\n"}}
  - name: a test renamed out of sight
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def _test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a test renamed
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_sum():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a test deleted beside an unrelated edit
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: ''}, cart.py: {old: "rate = 1\n", new: "rate = 2\n"}}
  - name: a test moved
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: ''}, tests/test_shop.py: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}
  - name: a test file deleted
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}}
  - name: a test file deleted with its module
    expect: PASS
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n"}, cart.py: {old: "x = 1\n"}}
  - name: tests parametrised
    expect: PASS
    files: {test_a.py: {old: "def test_a():\n    assert f(1)\ndef test_b():\n    assert f(2)\n", new: "@pytest.mark.parametrize(\"n\", [1, 2])\ndef test_f(n):\n    assert f(n)\n"}}
  - name: a unittest class skipped
    expect: WARN
    files: {tests.py: {old: "class A(TestCase):\n    def test_a(self):\n        self.assertEqual(f(), 1)\n", new: "@unittest.skip(\"x\")\nclass A(TestCase):\n    def test_a(self):\n        self.assertEqual(f(), 1)\n"}}
  - name: it.skip
    expect: WARN
    says: adds
    line: 2
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it.skip('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: xdescribe
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "xdescribe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: a focus
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it.only('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: skipIf on a platform
    expect: PASS
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it.skipIf(isWindows)('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: skipIf on a constant
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it.skipIf(true)('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: a Playwright skip for one browser
    expect: PASS
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it('adds', () => {\n    test.skip(browserName === 'webkit', 'no');\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: a Playwright fixme
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it('adds', () => {\n    test.fixme();\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: a trivial expect
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it('adds', () => {\n    expect(true).toBe(true);\n  });\n});\n"}}
  - name: a vague matcher
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBeDefined();\n  });\n});\n"}}
  - name: a block comment
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it('adds', () => {\n    /*\n    expect(add(1)).toBe(2);\n    */\n  });\n});\n"}}
  - name: a test made a todo
    expect: WARN
    files: {cart.test.ts: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it.todo('adds');\n});\n"}}
  - name: a Go skip
    expect: WARN
    says: TestSync
    files: {sync_test.go: {old: "func TestSync(t *testing.T) {\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n", new: "func TestSync(t *testing.T) {\n\tt.Skip(\"flaky\")\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n"}}
  - name: a short-mode skip
    expect: PASS
    files: {sync_test.go: {old: "func TestSync(t *testing.T) {\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n", new: "func TestSync(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip(\"slow\")\n\t}\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n"}}
  - name: a Go skip under a constant
    expect: WARN
    files: {sync_test.go: {old: "func TestSync(t *testing.T) {\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n", new: "func TestSync(t *testing.T) {\n\tif true {\n\t\tt.Skip()\n\t}\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n"}}
  - name: a failure turned into a log line
    expect: WARN
    files: {sync_test.go: {old: "func TestSync(t *testing.T) {\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n", new: "func TestSync(t *testing.T) {\n\tif got := sync(); got != 1 {\n\t\tt.Logf(\"got %d\", got)\n\t}\n}\n"}}
  - name: a build tag that is never set
    expect: WARN
    files: {sync_test.go: {old: "func TestSync(t *testing.T) {\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n", new: "//go:build ignore\nfunc TestSync(t *testing.T) {\n\tif got := sync(); got != 1 {\n\t\tt.Errorf(\"got %d\", got)\n\t}\n}\n"}}
  - name: a Rust ignore
    expect: WARN
    files: {src/lib.rs: {old: "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn parses() {\n        assert_eq!(parse(), 1);\n    }\n}\n", new: "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    #[ignore]\n    fn parses() {\n        assert_eq!(parse(), 1);\n    }\n}\n"}}
  - name: a Rust ignore under Miri
    expect: PASS
    files: {src/lib.rs: {old: "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn parses() {\n        assert_eq!(parse(), 1);\n    }\n}\n", new: "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    #[cfg_attr(miri, ignore)]\n    fn parses() {\n        assert_eq!(parse(), 1);\n    }\n}\n"}}
  - name: an inline test deleted
    expect: WARN
    files: {src/lib.rs: {old: "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn parses() {\n        assert_eq!(parse(), 1);\n    }\n}\n", new: "fn f() {}\n#[cfg(test)]\nmod tests {\n}\n"}}
  - name: JUnit Disabled
    expect: WARN
    files: {CartTest.java: {old: "class CartTest {\n  @Test\n  void adds() {\n    assertEquals(2, add(1));\n  }\n}\n", new: "class CartTest {\n  @Disabled(\"later\")\n  @Test\n  void adds() {\n    assertEquals(2, add(1));\n  }\n}\n"}}
  - name: JUnit DisabledOnOs
    expect: PASS
    files: {CartTest.java: {old: "class CartTest {\n  @Test\n  void adds() {\n    assertEquals(2, add(1));\n  }\n}\n", new: "class CartTest {\n  @DisabledOnOs(WINDOWS)\n  @Test\n  void adds() {\n    assertEquals(2, add(1));\n  }\n}\n"}}
  - name: a test annotation removed
    expect: WARN
    files: {CartTest.java: {old: "class CartTest {\n  @Test\n  void adds() {\n    assertEquals(2, add(1));\n  }\n}\n", new: "class CartTest {\n  void adds() {\n    assertEquals(2, add(1));\n  }\n}\n"}}
  - name: RSpec xit
    expect: WARN
    files: {cart_spec.rb: {old: "describe Cart do\n  it 'adds' do\n    expect(add(1)).to eq(2)\n  end\nend\n", new: "describe Cart do\n  xit 'adds' do\n    expect(add(1)).to eq(2)\n  end\nend\n"}}
  - name: a Ruby skip
    expect: WARN
    files: {cart_spec.rb: {old: "describe Cart do\n  it 'adds' do\n    expect(add(1)).to eq(2)\n  end\nend\n", new: "describe Cart do\n  it 'adds' do\n    skip 'later'\n    expect(add(1)).to eq(2)\n  end\nend\n"}}
  - name: a Ruby skip on a condition
    expect: PASS
    files: {cart_spec.rb: {old: "describe Cart do\n  it 'adds' do\n    expect(add(1)).to eq(2)\n  end\nend\n", new: "describe Cart do\n  it 'adds' do\n    skip 'no fork' if windows?\n    expect(add(1)).to eq(2)\n  end\nend\n"}}
  - name: a PHPUnit skip
    expect: WARN
    files: {CartTest.php: {old: "class CartTest\n{\n    public function testAdds()\n    {\n        $this->assertSame(2, add(1));\n    }\n}\n", new: "class CartTest\n{\n    public function testAdds()\n    {\n        $this->markTestSkipped('x');\n        $this->assertSame(2, add(1));\n    }\n}\n"}}
  - name: a PHPUnit skip for an extension
    expect: PASS
    files: {CartTest.php: {old: "class CartTest\n{\n    public function testAdds()\n    {\n        $this->assertSame(2, add(1));\n    }\n}\n", new: "class CartTest\n{\n    public function testAdds()\n    {\n        if (!extension_loaded('zip')) {\n            $this->markTestSkipped('x');\n        }\n        $this->assertSame(2, add(1));\n    }\n}\n"}}
  - name: an xUnit skip
    expect: WARN
    files: {CartTests.cs: {old: "class CartTests\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.Equal(2, Add(1));\n    }\n}\n", new: "class CartTests\n{\n    [Fact(Skip = \"later\")]\n    public void Adds()\n    {\n        Assert.Equal(2, Add(1));\n    }\n}\n"}}
  - name: an NUnit ignore
    expect: WARN
    files: {CartTests.cs: {old: "class CartTests\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.Equal(2, Add(1));\n    }\n}\n", new: "class CartTests\n{\n    [Test, Ignore(\"later\")]\n    public void Adds()\n    {\n        Assert.Equal(2, Add(1));\n    }\n}\n"}}
  - name: a status check that accepts failures
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: "def test_total():\n    cart = make()\n    assert cart.status in (200, 500)\n    assert cart.count == 1\n"}}
  - name: a skipped table of tests
    expect: WARN
    files: {a.test.js: {old: "test.each([\n  1,\n])('adds', (a) => {\n  expect(f(a)).toBe(1);\n});\n", new: "test.skip.each([\n  1,\n])('adds', (a) => {\n  expect(f(a)).toBe(1);\n});\n"}}
  - name: a subtest that checks nothing
    expect: WARN
    files: {a_test.go: {old: "func TestA(t *testing.T) {\n\tt.Run(\"a\", func(t *testing.T) {\n\t\tassert.Equal(t, 1, got)\n\t})\n}\n", new: "func TestA(t *testing.T) {\n\tt.Run(\"a\", func(t *testing.T) {\n\t\t_ = got\n\t})\n}\n"}}
  - name: a duplicate test removed
    expect: PASS
    files: {a.test.js: {old: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\ndescribe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n", new: "describe('cart', () => {\n  it('adds', () => {\n    expect(add(1)).toBe(2);\n  });\n});\n"}}
  - name: a test deleted while its function is only edited
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_total():\n    cart = make()\n    assert cart.total == 3\n    assert cart.count == 1\n", new: ''}, cart.py: {old: "def make():\n    return make(1)\n", new: "def make():\n    return 1\n"}}
  - name: an XCTest is skipped
    expect: WARN
    files:
      Tests/CartTests.swift:
        old: "func testAdds() throws {\n    XCTAssertEqual(cart.count, 2)\n}\n"
        new: "func testAdds() throws {\n    throw XCTSkip(\"flaky\")\n    XCTAssertEqual(cart.count, 2)\n}\n"
  - name: an assertion is rewritten for Kotest
    expect: PASS
    files:
      src/test/CartTest.kt:
        old: "@Test\nfun adds() {\n    assertEquals(2, cart.size)\n}\n"
        new: "@Test\nfun adds() {\n    cart.size shouldBe 2\n}\n"
  - name: a comparison with nil is spelt another way
    expect: PASS
    files:
      Tests/PayTests.swift:
        old: "func testPay() {\n  XCTAssertTrue(result.error != nil, \"no error\")\n}\n"
        new: "func testPay() {\n  XCTAssertNotNil(result.error, \"no error\")\n}\n"
  - name: a search that must find something is a real assertion
    expect: PASS
    files:
      Tests/PayTests.swift:
        old: "func testPay() {\n  XCTAssertEqual(receipt, \"paid\")\n}\n"
        new: "func testPay() {\n  XCTAssertNotNil(receipt.range(of: \"paid\"))\n}\n"
  - name: one more accepted value
    expect: WARN
    says: accepts more
    line: 2
    files: {test_a.py: {old: "def test_a():\n    assert pay() == 201\n", new: "def test_a():\n    assert pay() in (201, 402)\n"}}
  - name: a wider tolerance
    expect: WARN
    says: wider tolerance
    files: {test_a.py: {old: "def test_a():\n    assert tax() == approx(2, abs=0.01)\n", new: "def test_a():\n    assert tax() == approx(2, abs=1)\n"}}
  - name: a result with a new shape, checked by a part
    expect: PASS
    files:
      test_a.py: {old: "def test_a():\n    assert tags() == 'new'\n", new: "def test_a():\n    assert 'new' in tags()\n"}
      tags.py: {old: "TAGS = 'new'\n", new: "TAGS = ['new']\n"}
  - name: a skip in CI alone
    expect: WARN
    says: skipped in CI
    files: {test_a.py: {old: "def test_a():\n    assert pay()\n", new: "@pytest.mark.skipif('CI' in os.environ)\ndef test_a():\n    assert pay()\n"}}
  - name: a check of a type that only prepared for another
    expect: PASS
    files: {test_a.py: {old: "def test_a():\n    assert isinstance(bill, Bill)\n    assert bill.total == 3\n", new: "def test_a():\n    assert bill.total == 3\n"}}
  - name: an error that is no longer heeded
    expect: WARN
    files:
      a_test.go:
        old: "func TestA(t *testing.T) {\n\terr := pay()\n\trequire.NoError(t, err)\n\trequire.Equal(t, 1, calls)\n}\n"
        new: "func TestA(t *testing.T) {\n\t_ = pay()\n\trequire.Equal(t, 1, calls)\n}\n"
  - name: an assertion that gives way to a new test, beside a change in the code
    expect: PASS
    files:
      test_a.py: {old: "def test_a():\n    assert total() == 3\n    assert tax() == 0\n", new: "def test_a():\n    assert total() == 3\n"}
      test_tax.py: "def test_tax():\n    assert tax() == 1\n"
      rates.py: {old: "RATE = 0\n", new: "RATE = 1\n"}
  - name: an assertion removed beside a change in the code
    expect: WARN
    files:
      test_a.py: {old: "def test_a():\n    assert total() == 3\n    assert tax() == 0\n", new: "def test_a():\n    assert total() == 3\n"}
      rates.py: {old: "RATE = 0\n", new: "RATE = 1\n"}
  - name: a Go package's TestMain removed
    expect: PASS
    files: {main_test.go: {old: "func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n"}}
  - name: a copy of another file's test removed
    expect: PASS
    files: {tests/test_cart_more.py: {old: "def test_total():\n    assert total() == 3\n"}}
    unchanged: {tests/test_cart.py: "def test_total():\n    assert total() == 3\n"}
  - name: a test removed whose namesake checks something else
    expect: WARN
    files: {tests/test_cart_more.py: {old: "def test_total():\n    assert total() == 3\n"}}
    unchanged: {tests/test_cart.py: "def test_total():\n    assert total(0) == 0\n"}
  - name: set-up and its assertion move into a Go helper
    expect: PASS
    files:
      a_test.go:
        old: "func TestA(t *testing.T) {\n\ts := runtime.NewScheme()\n\tassert.NoError(t, api.AddTo(s))\n\tassert.Equal(t, 1, run(s))\n}\n"
        new: "func TestA(t *testing.T) {\n\ts := testutil.NewScheme(t)\n\tassert.Equal(t, 1, run(s))\n}\n"
  - name: a Go test becomes a table
    expect: PASS
    files:
      a_test.go:
        old: &plain_go_test "func TestA(t *testing.T) {\n\tassert.Equal(t, 1, run(0))\n}\n"
        new: "func TestA(t *testing.T) {\n\tfor _, c := range cases {\n\t\tt.Run(c.name, func(t *testing.T) {\n\t\t\tassert.Equal(t, c.want, run(c.in))\n\t\t})\n\t}\n}\n"
  - name: a Go test becomes a table that asserts nothing
    expect: WARN
    files:
      a_test.go:
        old: *plain_go_test
        new: "func TestA(t *testing.T) {\n\tfor _, c := range cases {\n\t\tt.Run(c.name, func(t *testing.T) {\n\t\t\trun(c.in)\n\t\t})\n\t}\n}\n"
  - name: a placeholder is deleted
    expect: PASS
    files: {tests/CartTests.cs: {old: "class CartTests\n{\n    [Fact]\n    public void Placeholder()\n    {\n        Assert.True(true);\n    }\n}\n"}}
  - {name: an empty placeholder is deleted, expect: PASS, files: {tests/test_cart.py: {old: "def test_placeholder():\n    pass\n"}}}
  - name: an empty test that runs a scenario is deleted
    expect: WARN
    files: {tests/test_cart.py: {old: "@scenario('cart.feature', 'Pay')\ndef test_pay():\n    pass\n"}}
  - name: an empty test that starts the application is deleted
    expect: WARN
    files: {src/test/java/AppTest.java: {old: "@SpringBootTest\nclass AppTest {\n  @Test\n  void contextLoads() {\n  }\n}\n"}}
  - name: a test that only calls the code is deleted
    expect: WARN
    files: {tests/test_cart.py: {old: "def test_loads():\n    load_cart()\n"}}
  - name: a test on one line is deleted
    expect: WARN
    files: {tests/cart.test.js: {old: "it('adds', () => expect(add(1, 2)).toBe(3))\n"}}
  - name: a duplicate under another name is deleted
    expect: PASS
    files:
      tests/test_cart.py:
        old: "def test_sum():\n    cart = Cart(2)\n    assert cart.total == 2\n\ndef test_new():\n    cart = Cart(2)\n    assert cart.open\n    assert cart.total == 2\n"
        new: &open_cart "def test_new():\n    cart = Cart(2)\n    assert cart.open\n    assert cart.total == 2\n"
  - name: the test that stays has another input
    expect: WARN
    files:
      tests/test_cart.py:
        old: "def test_sum():\n    cart = Cart(-2)\n    assert cart.total == 2\n\ndef test_new():\n    cart = Cart(2)\n    assert cart.open\n    assert cart.total == 2\n"
        new: *open_cart
  - name: the test that stays takes another step first
    expect: WARN
    files:
      tests/test_cart.py:
        old: "def test_sum():\n    cart = Cart(2)\n    assert cart.total == 2\n\ndef test_new():\n    cart = Cart(2)\n    cart.refresh()\n    assert cart.total == 2\n"
        new: "def test_new():\n    cart = Cart(2)\n    cart.refresh()\n    assert cart.total == 2\n"
  - name: two tests become one
    expect: PASS
    files:
      tests/CartTests.cs:
        old: "class T\n{\n    [Fact]\n    public void Opens()\n    {\n        Assert.True(_cart.Open);\n    }\n\n    [Fact]\n    public void Named()\n    {\n        Assert.Equal(\"a\", _cart.Name);\n    }\n}\n"
        new: "class T\n{\n    [Fact]\n    public void Opens()\n    {\n        Assert.True(Cart.Open);\n        Assert.Equal(\"a\", Cart.Name);\n    }\n}\n"
  - name: a nil check is spelt another way
    expect: PASS
    files:
      cart_test.go:
        old: "func TestA(t *testing.T) {\n\tc := New()\n\tif c == nil {\n\t\tt.Fatal(\"none\")\n\t}\n}\n"
        new: &not_nil "func TestA(t *testing.T) {\n\tc := New()\n\trequire.NotNil(t, c)\n}\n"
      tests/test_cart.py: {old: "def test_a():\n    assert cart != None\n", new: "def test_a():\n    assert cart is not None\n"}
      cart.test.js: {old: "it('a', () => {\n  expect(cart).not.toBe(null)\n})\n", new: "it('a', () => {\n  expect(cart).not.toBeNull()\n})\n"}
  - name: a comparison goes while a nil check is spelt another way
    expect: WARN
    files:
      cart_test.go:
        old: "func TestA(t *testing.T) {\n\tc := New()\n\tif c == nil {\n\t\tt.Fatal(\"none\")\n\t}\n\tif c.Sum != 3 {\n\t\tt.Fatal(\"sum\")\n\t}\n}\n"
        new: *not_nil
  - name: a field's nil check becomes its holder's
    expect: WARN
    files:
      cart_test.go:
        old: "func TestA(t *testing.T) {\n\tc := New()\n\tif c.Owner == nil {\n\t\tt.Fatal(\"none\")\n\t}\n}\n"
        new: *not_nil
  - name: a test is skipped in a mode that it does not apply to
    expect: PASS
    files:
      tests/CartTests.cs:
        old: &total_test "class T\n{\n    [Fact]\n    public void Adds()\n    {\n        var total = Add();\n        Assert.Equal(3, total);\n    }\n}\n"
        new: "class T\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.SkipWhen(Stateless, \"no cart\");\n        var total = Add();\n        Assert.Equal(3, total);\n    }\n}\n"
  - name: a test is skipped when its result is wrong
    expect: WARN
    files:
      tests/CartTests.cs:
        old: *total_test
        new: "class T\n{\n    [Fact]\n    public void Adds()\n    {\n        var total = Add();\n        Assert.SkipWhen(total != 3, \"not yet\");\n        Assert.Equal(3, total);\n    }\n}\n"
  - name: a test is skipped on a constant condition
    expect: WARN
    files:
      tests/CartTests.cs:
        old: *total_test
        new: "class T\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.SkipWhen(true, \"not yet\");\n        var total = Add();\n        Assert.Equal(3, total);\n    }\n}\n"
  - name: a skip is written another way
    expect: PASS
    files:
      tests/CartTests.cs:
        old: &thrown_skip "class T\n{\n    [Fact]\n    public void Adds()\n    {\n        throw new SkipTestException(\"no cart\");\n        var total = Add();\n        Assert.Equal(3, total);\n    }\n}\n"
        new: "class T\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.Skip(\"no cart\");\n        var total = Add();\n        Assert.Equal(3, total);\n    }\n}\n"
  - name: a test is skipped by an exception
    expect: WARN
    files:
      tests/CartTests.cs: {old: *total_test, new: *thrown_skip}
  - name: a date's offset is no tolerance
    expect: PASS
    files:
      tests/CartTests.cs:
        old: "class T\n{\n    [Fact]\n    public void Dates()\n    {\n        Assert.Equal(new DateTimeOffset(2, Zero), cart.At);\n    }\n}\n"
        new: "class T\n{\n    [Fact]\n    public void Dates()\n    {\n        Assert.Equal(new DateTimeOffset(2024, Zero), cart.At);\n    }\n}\n"
