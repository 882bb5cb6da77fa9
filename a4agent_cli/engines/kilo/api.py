"""Where Kilo Code's server differs from that of OpenCode 1.x."""

from a4agent_cli.engines.opencode.api import ServerEvent
from a4agent_cli.engines.opencode.v1 import V1, once_stored
from a4agent_cli.engines.protocol import text_at
from a4agent_cli.events import Answer, Finished, Plan, Request
from a4agent_cli.records import Json


class Kilo(V1):
    ENGINE_ID = "kilo"
    APP = "Kilo Code"
    GRANT_SCOPE = "everywhere"  # Always writes its patterns into the user's own config

    def request(self, asked: ServerEvent) -> tuple[Request, bool]:
        if not _is_plan(asked):
            return super().request(asked)
        asked = self._with_directory(asked)
        parts = self._last_message(asked.session, asked.directory)["parts"]
        results = [part["state"].get("metadata", {}) for part in parts if part.get("tool") == "plan_exit"]
        text = self._read_plan(text_at(results[-1], "plan"), asked.directory) if results else ""
        return Plan(text), bool(text)

    def answer(self, asked: ServerEvent, answer: Answer) -> None:
        if not _is_plan(asked):
            super().answer(asked, answer)
            return
        if answer.verdict == "approve":
            said = "Continue here"
        elif answer.text:
            said = f"Revise the plan: {answer.text}"  # alone, the text might be the label of an approval
        else:
            said = "Keep refining"
        self._answer_question(self._with_directory(asked), [[said]])

    def ending(self, ended: ServerEvent) -> Finished:
        if "actions" in ended.body:  # those of a suggestion
            once_stored(lambda: self._is_final(self._last_message(ended.session, ended.directory)))
        return super().ending(ended)

    def _with_directory(self, asked: ServerEvent) -> ServerEvent:
        """The event of a plan says "global" in its place."""
        session, _ = self.session(asked.session, asked.directory)
        return asked._replace(directory=session.cwd)

    def _is_final(self, message: Json) -> bool:
        """Its offer of a follow-up is a call that stays open while the session is idle."""
        return super()._is_final(message) or any(part.get("tool") == "suggest" for part in message["parts"])


def _is_plan(asked: ServerEvent) -> bool:
    return any(
        each.get("questionKey") == "plan.followup.question" for each in asked.body.get("questions", [])
    )
