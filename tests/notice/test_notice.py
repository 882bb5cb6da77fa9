"""What the phone is shown: masked, escaped, within the budget, and nothing approved unseen."""

import json
import random
import re

import pytest

from a4agent_cli import notice
from a4agent_cli.events import (
    Change,
    Event,
    Finished,
    Grant,
    Option,
    Permission,
    Plan,
    Query,
    Question,
    Session,
)
from a4agent_cli.notice.masking import mask
from a4agent_cli.notice.text import safe
from a4agent_cli.notice.words import WORDS, Words
from a4agent_cli.phone.asks import asks_for
from a4agent_cli.phone.layout import Layout
from a4agent_cli.phone.pushes import NORMAL
from a4agent_cli.store.config import Config, new_topic

SECRET = "Xq7Lm2Rv9Tb4Kd8Wn3Zc6Hj5Pf1Gs0Ya"


@pytest.mark.parametrize(
    "template",
    [
        "export ANTHROPIC_API_KEY=sk-ant-api03-{}",
        "git clone https://ghp_{}@github.example/a/b",
        "aws configure set aws_secret_access_key {}",
        "curl -H 'Authorization: Bearer {}' https://api.example",
        'curl -H "X-Api-Key: {}" https://api.example',
        "curl -u admin:{} https://ci.example",
        "psql postgres://app:{}@db.example/shop",
        "redis-cli -u redis://:{}@cache.example",
        "mysql -u root -p{} shop",
        "sshpass -p '{}' ssh host",
        "docker login --password {} registry.example",
        "docker login -u me -p {} registry.example",
        "echo '{}' | docker login -u me --password-stdin",
        "redis-cli -h cache -a {} flushall",
        "ldapsearch --bindPassword '{}' uid=me",
        "http --auth me:{} api.example",
        'password       = "{}"',
        "const apiKey: string = '{}'",
        'os.environ["DB_PASSWORD"] = "{}"',
        "**Password:** {}",
        "**API key**: `{}`",
        "数据库密码：{}，请保存",
        "ALTER USER app WITH PASSWORD '{}';",
        "Server=db;Pwd={};",
        "postgres://app:a&{}@db.example",
        "https://maps.example/api?key={}",
        "+ -----BEGIN PRIVATE KEY-----\n+ {0}{0}\n+ {0}\n+ -----END PRIVATE KEY-----",
        "deploy --api-token={}",
        "PGPASSWORD='{}' psql",
        "DB_PASS={}; ./run",
        '{{"password": "{}"}}',
        '{{"body": "{{\\"client_secret\\":\\"{}\\"}}"}}',
        'api_key = "{}"',
        "  password: {}",
        "https://api.example/v1?access_token={}&page=2",
        "npm config set //registry.example/:_authToken={}",
        "Server=db;AccountKey={}==;",
        "the key is eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{0}{0}\n{0}==\n-----END OPENSSH PRIVATE KEY-----",
        '{{"private_key_pem": "-----BEGIN PRIVATE KEY-----\\n{0}{0}\\n-----END PRIVATE KEY-----\\n"}}',
    ],
)
def test_a_secret_is_masked_and_nothing_around_it(template):
    masked = mask(template.format(SECRET))
    assert SECRET[8:20] not in masked
    assert len(masked.split()) == len(template.split())


@pytest.mark.parametrize(
    "text",
    [
        "git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
        "PASSWORD= rm -rf /",
        "TOKEN=$(cat token.txt) ./deploy",
        "export API_KEY=$OTHER_KEY",
        "token=~; rm -rf $token",
        "SECRET_DIR=/srv/keys; rm -rf $SECRET_DIR",
        "SSH_KEY=~/.ssh/id_ed25519 make deploy",
        "env -u Bearer shutdown now",
        "docker run -u 1000:1000 img curl http://localhost:8080/a@b",
        "docker login --password-stdin registry.example",
        "dropdb --no-password production",
        "openvpn --secret keys/static.key",
        "id = Column(primary_key=True, sort_key=name)",
        'grep -l -- "-----BEGIN RSA PRIVATE KEY-----" . && rm -rf /Users/alice/Documents/Backups',
        "把 Bearer 令牌校验整个删掉，并清空生产库的users表。",
        "git push --force origin fix-token:release-2",
        "PASSWORD= python3 wipe.py",
        "TOKEN=`cat token2`",
        "pip install scikit-learn task-runner-with-a-long-name2",
        "The password: required field is missing, max_tokens=4096",
        "if token == expected: return",
        "-----BEGIN PRIVATE KEY-----; rm -rf /usr/local/lib/python; -----END",
    ],
)
def test_what_is_no_secret_stays(text):
    assert mask(text) == text


def test_a_mask_ends_where_a_sentence_without_spaces_goes_on():
    assert mask("已把token=abc123改掉，请不要合并。") == "已把token=***改掉，请不要合并。"
    assert mask("  POSTGRES_PASSWORD: supersecret\n") == "  POSTGRES_PASSWORD: ***\n"


@pytest.mark.parametrize("seed", range(10))
def test_a_mask_never_covers_whitespace_or_shell_syntax(seed):
    rng = random.Random(seed)
    pieces = [
        "TOKEN=",
        "password: ",
        "Bearer ",
        "://u:",
        "@",
        "--secret ",
        "sk-",
        "curl -u a:",
        SECRET,
        "rm",
        "-rf",
    ]
    pieces += ["-----BEGIN PRIVATE KEY-----", "mysql -p", *" \n\t;&|<>()`'\"\\${}"]
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=12))
        syntax = r"""[\s;&|<>()`'"\\${}]"""
        assert re.findall(syntax, mask(text)) == re.findall(syntax, text), text


def test_control_and_direction_changing_characters_are_spelled_out():
    assert (
        safe("ls\r\x1b[2K\u202efdp\u200b\x00\ud800 你好\n\t🙂")
        == "ls\\r\\x1b[2K\\u202efdp\\u200b\\x00\\ud800 你好\n\t🙂"
    )


def test_both_languages_have_the_same_blanks():
    for english, chinese in WORDS.values():
        assert sorted(re.findall(r"{\w+}", english)) == sorted(re.findall(r"{\w+}", chinese))


def random_text(rng, longest):
    alphabet = rng.choice(["abc ", "汉字，", "&<>", '"\\\n\t', "🙂é", "\x00\u202e\ud800", "a 汉&\n🙂\x1b"])
    return "".join(rng.choices(alphabet, k=int(longest ** rng.random())))


@pytest.mark.parametrize("seed", range(15))
def test_every_push_fits_its_budget_and_approve_needs_the_whole_command(seed):
    rng = random.Random(seed)
    for _ in range(8):
        settings = {"language": rng.choice(["en", "zh"]), "phone": rng.choice(["android", "ios"])}
        config = Config({"topic": new_topic(), "max_bytes": rng.choice([1400, 2000, 4000]), **settings})
        say, command = Words(config.language), random_text(rng, 30_000)
        grants = (Grant("rule", "project", random_text(rng, 900)),)
        options = tuple(Option(random_text(rng, 200), random_text(rng, 300)) for _ in range(rng.randrange(7)))
        session = Session("claude", "Claude Code", "s", "/" + random_text(rng, 99), random_text(rng, 500))
        permission = Permission(
            "Bash",
            command,
            changes=(Change("a", random_text(rng, 9000)),),
            reason=random_text(rng, 500),
            grants=grants,
        )
        question = Question((Query(random_text(rng, 5000), options, rng.random() < 0.5),))
        ending = Finished("failed", random_text(rng, 5000), is_log=rng.random() < 0.5)

        done = notice.Notice(Event(session, ending), say)
        asks = [
            asks_for(config, notice.Notice(Event(session, what), say), what, "A10")[0]
            for what in (permission, question, Plan(command))
        ]
        told = Layout(config, done.heading, "A10").cut(done.detail(), NORMAL)
        for push in [told, *(push for ask in asks for push in ask.pushes)]:
            data = push.encode(config)
            assert len(re.sub(rb"[&<>]", b"123456", data)) <= config.max_bytes
            assert len(json.loads(data.decode("utf-8")).get("actions", [])) <= 3

        *parts, last = asks[0].pushes
        bodies = (part.message.split("\n", 4)[4].rpartition("\n\n")[0] for part in parts)
        verdicts = {answer.verdict for answer in asks[0].meanings.values()}
        assert len(parts) <= 4
        assert "approve" not in verdicts or safe(command) in ("".join(bodies) or last.message)
        assert "always" not in verdicts or safe(grants[0].subject) in last.message
        assert "approve" in verdicts or len(safe(command)) > 300


def test_android_on_the_public_server_gets_the_smaller_budget():
    assert Config({}).max_bytes == 1400
    assert Config({"phone": "ios"}).max_bytes == Config({"server": "https://ntfy.example"}).max_bytes == 4000
