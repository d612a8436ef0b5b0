"""Take jobs from a real Gitea as its runner does, so that a job has the server's own event and token. act runs it."""

import base64
import json
import re
from urllib.request import Request, urlopen

import yaml

from tests.integration.gitea import URL, eventually

_CONTEXT_VARIABLES = ("server_url", "api_url", "repository")
_JOB_COUNT = 4


class Runner:
    def __init__(self, gitea, project_path, act):
        self._act = act
        self.ran = {}
        self._credentials = {}
        token = gitea.api("POST", f"{project_path}/actions/runners/registration-token")["token"]
        runner = self._call("Register", name="runner", token=token, labels=["ubuntu-latest"])["runner"]
        self._credentials = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def run_workflow(self, event_name, clone):
        """Run the jobs that Gitea queues for the next such event, and return the gate's run. Others are skipped."""
        ran = {}
        while len(ran) < _JOB_COUNT:
            task = eventually(lambda: self._call("FetchTask").get("task"))
            result = "RESULT_SKIPPED"
            outputs = {}
            if task["context"]["event_name"] == event_name:
                job = task["context"]["job"]
                ran[job] = self._run(task, clone)
                result = "RESULT_FAILURE" if ran[job].code else "RESULT_SUCCESS"
                outputs = dict(re.findall(r"::set-output:: (runs)=(.*)", ran[job].text))
            self._call("UpdateTask", state={"id": task["id"], "result": result}, outputs=outputs)
        self.ran = ran
        return ran["gate"]

    def token_for(self, job):
        """Fail the queued jobs before this one, and return its token. The job stays running."""
        while True:
            task = eventually(lambda: self._call("FetchTask").get("task"))
            if task["context"]["job"] == job:
                return task["context"]["token"]
            self._call("UpdateTask", state={"id": task["id"], "result": "RESULT_FAILURE"})

    def _run(self, task, clone):
        context = task["context"]
        workflow = yaml.safe_load(base64.b64decode(task["workflowPayload"]))
        del workflow["jobs"][context["job"]]["timeout-minutes"]  # Gitea writes it as text, which act refuses.
        # Gitea sends one job, and the results of those that it needs. act wants to run those too.
        for name, need in task.get("needs", {}).items():
            step = {"run": "true" if need["result"] == "RESULT_SUCCESS" else "false"}
            workflow["jobs"][context["job"]]["needs"] = name
            workflow["jobs"][name] = {"runs-on": "ubuntu-latest", "steps": [step], "outputs": need.get("outputs", {})}
        # act would look for this action on the Gitea.
        for step in workflow["jobs"][context["job"]]["steps"]:
            if "setup-python" in step.get("uses", ""):
                step.clear()
                step["run"] = "true"
        path = clone.path.parent / "job.yml"
        path.write_text(yaml.safe_dump(workflow))
        options = ["--workflows", path]
        for name in _CONTEXT_VARIABLES:
            options += ["--env", f"GITHUB_{name.upper()}={context[name]}"]
        for name, value in task.get("vars", {}).items():
            options += ["--var", f"{name}={value}"]
        for name, value in task["secrets"].items():
            options += ["--secret", f"{name}={value}"]

        return self._act.run(clone, context["event_name"], context["event"], *options, token=context["token"])

    def _call(self, method, **fields):
        headers = {"Content-Type": "application/json", **self._credentials}
        request = Request(f"{URL}/api/actions/runner.v1.RunnerService/{method}", json.dumps(fields).encode(), headers)
        with urlopen(request, timeout=60) as reply:
            return json.load(reply)
