import json

from tests.e2e import mcp_server
from tests.e2e.agents import KEY, Agent
from tests.e2e.model import call


class Claude(Agent):
    engine, app = "claude", "Claude Code"
    transcripts = ".claude/projects"

    def set_up(self):
        self.box.env |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        past_first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.box.project): {"hasTrustDialogAccepted": True}},
        }
        self.write(".claude.json", past_first_run)
        self.write(".claude/settings.json", {"permissions": {"defaultMode": "default"}})  # auto rarely asks

    def with_mcp_server(self):
        """The flag that gives a session the tools mcp__demo__ask and mcp__demo__look."""
        program, *arguments = mcp_server.COMMAND
        return "--mcp-config=" + json.dumps({"mcpServers": {"demo": {"command": program, "args": arguments}}})


class CodeBuddy(Agent):
    engine, app = "codebuddy", "CodeBuddy"
    transcripts = ".codebuddy/projects"

    def set_up(self):
        self.box.env |= {"CODEBUDDY_BASE_URL": self.model.url, "CODEBUDDY_API_KEY": KEY}
        self.write(".codebuddy/settings.json", {"trustedDirectories": [str(self.box.project)]})


class Qwen(Agent):
    engine, app = "qwen", "Qwen Code"
    transcripts = ".qwen/projects"
    before_prompt = ("--prompt-interactive",)
    question_tool = "ask_user_question"

    def set_up(self):
        self.box.env |= {"OPENAI_BASE_URL": self.model.url, "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "scripted"}
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "tools": {"approvalMode": "default"},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            # These two would use up the script with requests of their own.
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
        }
        self.write(".qwen/settings.json", settings)

    def touch(self, name):
        return call("run_shell_command", command=f"touch {name}", description="Create a file")
