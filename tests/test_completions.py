import pytest


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("install-hooks --engine co", ["codex", "codebuddy", "copilot"]),
        ("config set hook.plan", ["hook.plan_timeout", "hook.plan_on_timeout"]),
    ],
)
def test_the_shell_is_offered_engine_ids_and_config_keys(box, words, expected):
    line = {"COMP_WORDS": f"a4agent {words}", "COMP_CWORD": str(len(words.split()))}
    offered = box.run(env={"_A4AGENT_COMPLETE": "bash_complete", **line}).stdout.split()
    assert offered == [f"plain,{word}" for word in expected]
