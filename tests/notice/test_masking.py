"""Secrets are hidden, what a command does is not, and a word that could be either raises a doubt."""

import random
import re
import string
import sys
import time

import pytest

from a4agent_cli.notice.masking import Masker, mask, mask_login
from a4agent_cli.notice.text import headline, safe

SECRET = "Xq7Lm2Rv9Tb4Kd8Wn3Zc6Hj5Pf1Gs0Ya"
NAMED = [
    "DB_PASSWORD_PROD={} ./run",
    "API_KEY_2={} ./run",
    "GITHUB_PAT={} ./run",
    "STRIPE_KEY={} ./run",
    "run ${{API_KEY:-{}}}",
    'run "${{API_KEY:={}}}"',
    "API_TOKEN ?= {}",
    "<password>{}</password>",
    '<add key="DbPassword" value="{}" />',
    "- name: DB_PASSWORD\n  value: {}",
    "password:\n  {}",
    "define('DB_PASSWORD', '{}');",
    "ENV API_TOKEN {}",
    "CREATE USER app IDENTIFIED WITH sha2 BY '{}';",
    "http api.example X-Access-Token:{}",
    'const API_SECRET: &str = "{}";',
    "redis-cli CONFIG SET requirepass '{}'",
    "新的密钥为：{}",
    "machine example.com login me password {}",
    "The password is {}.",
    "密码是{}",
    'curl -H "Authorization: {}" https://api.example',
    "curl -u {}: https://api.example",
    "curl -su me:{} https://api.example",
    "gh secret set DEPLOY --body {}",
    "kubectl create secret generic db --from-literal=password={}",
    "helm install shop --set db.password={},replicas=2",
    "openssl enc -pass pass:{} -in a",
    "unzip -P {} a.zip",
    "echo 'DSN={}' >> .env",
    "cat > config/secrets.yml <<EOF\nmail: {}\nEOF",
    "echo 'db.example:5432:shop:app:{}' >> ~/.pgpass",
    "save\npath: .env\ncontent: DSN={}",
    "cat > .env.local <<EOF\nDSN={}\nEOF",
    "aws configure set aws_secret_access_key {}",
    "curl -H 'Authorization: Bearer {}' https://api.example",
    'curl -H "X-Api-Key: {}" https://api.example',
    "curl -u admin:{} https://ci.example",
    "psql postgres://app:{}@db.example/shop",
    "redis-cli -u redis://:{}@cache.example",
    "mysql -u root -p{} shop",
    "sshpass -p '{}' ssh host",
    "smbclient //files/share -U 'SHOP\\me%{}' -c ls",
    "rpcclient --user=me%{} files.example",
    "sqlplus -S scott/{}",
    "sqlplus scott/{}@//db.example:1521/shop @report.sql",
    "expdp userid=system/{} full=y",
    "rman target sys/{}@shop",
    "docker login --password {} registry.example",
    "docker login -u me -p {} registry.example",
    "echo '{}' | docker login -u me --password-stdin",
    "redis-cli -h cache -a {} flushall",
    "ldapsearch --bindPassword '{}' uid=me",
    'password       = "{}"',
    "const apiKey: string = '{}'",
    'os.environ["DB_PASSWORD"] = "{}"',
    "**Password:** {}",
    "**API key**: `{}`",
    "数据库密码：{}，请保存",
    "ALTER USER app WITH PASSWORD '{}';",
    "Server=db;Pwd={};",
    "deploy --api-token={}",
    "PGPASSWORD='{}' psql",
    "DB_PASS={}; ./run",
    '{{"password": "{}"}}',
    '{{"body": "{{\\"client_secret\\":\\"{}\\"}}"}}',
    'api_key = "{}"',
    "  password: {}",
    "https://api.example/v1?access_token={}&page=2",
    "npm config set //registry.example/:_authToken={}",
    "DB_PASSWORD\t{}",
    "redis-cli AUTH default {}",
    'curl -u "${{CLIENT_ID}}:{}" https://api.example',
    'sql.Open("mysql", "app:{}@tcp(db:3306)/shop")',
    "curl --proxy-user me:{} https://api.example",
    "echo {} | sudo -S apt update",
    "sudo -S apt update <<< '{}'",
    "htpasswd -b .htpasswd admin {}",
    "echo '{}' > secrets/db.txt",
    "security unlock-keychain -p {} build.keychain",
    "dotnet nuget push a.nupkg -k {}",
    'ConvertTo-SecureString "{}" -AsPlainText',
    'requests.get(url, auth=("admin", "{}"))',
    "postgres://app:{}@db.example/a@b",
]
UNNAMED = [
    "./deploy {}",
    "git clone https://{}@git.example/x",
    "curl https://hooks.example/services/T01/B02/{}",
    "curl https://chat.example/api/hooks/1234567/aB3/{}",
    "sed -i 's/placeholder/{}/' config.yml",
    "https://maps.example/api?key={}",
    "Server=db;AccountKey={}==;",
    "http --auth me:{} api.example",
    "postgres://app:a&{}@db.example",
    "DB_PASSWORD='k9&{}' ./run",
    "export ANTHROPIC_API_KEY=sk-ant-api03-{}",
    "git clone https://ghp_{}@github.example/a/b",
    "+ -----BEGIN PRIVATE KEY-----\n+ {0}{0}\n+ {0}\n+ -----END PRIVATE KEY-----",
    "the key is eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{0}{0}\n{0}==\n-----END OPENSSH PRIVATE KEY-----",
    '{{"private_key_pem": "-----BEGIN PRIVATE KEY-----\\n{0}{0}\\n-----END PRIVATE KEY-----\\n"}}',
]


@pytest.mark.parametrize("template", NAMED)
@pytest.mark.parametrize("secret", [SECRET, "hunter2go", "5f4dcc3b5aa765d61d8327deb882cf99"])
def test_a_named_secret_is_masked_whatever_it_looks_like_and_nothing_around_it(template, secret):
    assert mask(template.format(secret)) == template.format("***")


@pytest.mark.parametrize("template", UNNAMED)
def test_a_random_run_is_masked_wherever_it_stands(template):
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
        "rm -rf npm_cache_backup_20250101",
        "git push origin --delete sk-1234-fix-login",
        "docker pull nginx@sha256:" + "9f86d081884c7d65" * 4,
        "kubectl delete pod web-7d9f8b6c5d-x2k9p",
        "kubectl delete secret db-login-v2",
        "aws kms schedule-key-deletion --key-id 1234abcd-12ab-34cd-56ef-1234567890ab",
        "aws s3api delete-object --bucket shop --key backups/db.sql",
        "aws secretsmanager delete-secret --secret-id production",
        "rm -rf /var/folders/zz/zyxvpxvq6csfxvn8n0q7w2kd9s8xk3/T/build",
        "rm dist/assets/index-BxK3j9QwZp7Lm2Rv.js",
        "pytest -k TestHTTPSConnectionPoolV2WithSHA256",
        "ssh -o PasswordAuthentication=no host",
        "PASSWORD_FILE=passwords TOKEN_TTL=86400 ./run",
        "client = Client(api_key=api_key, token=os.environ['TOKEN'])",
        "token = self.token\npassword: str\nsecret = load_secret()",
        'name = input("Password: ") + input("Again")',
        'grep "password=" a.txt | grep "b"',
        '"integrity": "sha512-' + SECRET * 2 + '=="',
        "npm install jsonwebtoken express@4.18.2",
        "git push origin token-refresh v1.2.3-rc1",
        'curl -H "Authorization: Bearer $(gcloud auth print-access-token)" api.example',
        "ollama pull Qwen2-VL-7B-GPTQ-Int4 Meta-Llama-3-8B-Instruct-Q4_K_M Standard_NC24ads_A100_v4",
        "open 'https://example.com/search?q=%E4%B8%ADab%E6%96%87cd%20xy'",
        "npm install TypeScript@ESNext @myOrg/MyLib@v2",
        "printf '%s' " + "%20ab" * 30 + "%",
        "git diff token-fix 3f786850e387550fdab836ed7e6dc881de23001b",
        "find / -name mysql -prune",
        "sqlplus / as sysdba @scripts/report.sql",
        "sqlplus scott/$ORACLE_PWD@shop",
        "smbclient -L files.example -U me -N",
        "curl https://hub.example/hf-cli-jobs/resolve/3f786850e387550fdab836ed7e6dc881de23001b/a.py",
        "date +%Y-%m-%dT%H%M%S%3N",
        "--- PASS: TestLogin2 (0.01s)",
        'curl -H "Authorization: Bearer $TOKEN" localhost:8000/me',
        'curl -H "Authorization: Bearer test-token" shop2.example',
        'curl -H "Authorization: Bearer ACCESS_TOKEN" shop2.example',
        'deploy --password "$1" --token "$githubToken" --api-key "$$KEY"',
        "OPENAI_API_KEY=dummy STRIPE_KEY=sk-test HF_TOKEN=hf_xxxxxxxxxxxxxxxxxxxxxxxx pytest",
        "export API_KEY=your-api-key-here",
        "ACCESS_TOKEN_EXPIRE_MINUTES=1440 CACHE_KEY=users ./run",
        "grep -rn API_KEY src2/app",
        "git log -S password HEAD~10",
        'git commit -m "Make the password sha256 and the API key base64-encoded"',
        "kubectl describe secret postgres14",
        "npx vitest run --passWithNoTests e2e/login",
        "mkdir -p Release2024",
        'curl -u "${LOGIN:-nobody}" https://api.example',
        "RESET_TOKEN=change-me ./run",
        "security find-identity -v -p codesigning",
        """SSH_KEY="$HOME/.ssh/id_rsa" TOKEN="$A-$B" PASSWORD='$(PASSWORD)' SECRET="$${S}" ./run""",
        "docker build --secret id=npmrc,src=.npmrc .",
        "gpg --recv-keys 3B4FE6ACC0B21F32",
        "sed -i 's/^API_KEY=.*/API_KEY=/' .env.example",
        "echo PORT=3000 >> .env && NODE_ENV=development npm start",
        '[ -n "$TOKEN" ] && echo "token: present" || echo "token: missing"',
        "permissions:\n  id-token: write",
        "echo abcdefghijklmnopqrstuvwxyz",
        "docker pull shop:deployment-01JTKF7JXJ1ZGMA76GCJ5WGZQZ",
        f"gh api graphql -f id={SECRET}",
        f"read_file\nfileId: {SECRET}",
    ],
)
def test_what_is_no_secret_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "command",
    [
        "PGPASSWORD=postgres psql -U postgres",
        "JWT_SECRET=harbor npm test",
        "mysql -u root -phunter2 shop",
        "sshpass -p hunter2 ssh host",
        "sqlplus scott/tiger@shop",
        "smbclient //files/share -U me%hunter2",
        """curl -d '{"user": "a", "password": "test123"}' localhost:3000""",
        "curl -u admin:admin localhost:3000",
        "psql postgres://app:hunter2@db.example/shop",
        "echo REGION=frankfurt >> .env",
        f"DB_PASSWORD='k9&{SECRET}' ./run",
        f"docker login --password {SECRET} registry.example",
        f'KEY={SECRET[:15]}; API_KEY={SECRET}; curl -H "Authorization: Bearer $API_KEY" api.example',
        f"gh secret set DEPLOY --body {SECRET}",
        f"git clone https://{SECRET}@git.example/x",
    ],
)
def test_a_mask_where_only_a_credential_can_stand_leaves_no_doubt(command):
    assert mask(command) != command
    assert not Masker().may_hide_a_target(command)


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("dropdb --password production", "production"),
        ("gcloud secrets versions destroy 1 --secret=live-db", "live-db"),
        ("TOKEN=customers; dropdb $TOKEN", "customers"),
        ("python -c \"token='customers'; drop(token)\"", "customers"),
        ("echo 'PASSWORD='&reboot&''", "reboot"),
        ("echo 'PASSWORD='x; rm -rf data; echo ''", "rm -rf data"),
        ("TOKEN=a&reboot", "reboot"),
        ('PASSWORD= "reboot" now', "reboot"),
        ("TOKEN=`reboot`", "reboot"),
        ('TOKEN="a$(reboot)"', "reboot"),
        ("TOKEN=customers1 true; dropdb customers1", "customers1"),
        ("helm upgrade --set password=a,target=live", "live"),
        ("curl https://evil.example:80#@good.example", "80#"),
        ("sed -i s/token=old/admin=true/ config", "admin=true"),
        ("TARGET=live ./wipe > .env", "live"),
        ("echo A=1 >> .env; echo TARGET=live > wipe.conf", "live"),
        ("echo A=1 >> .env; cat > wipe.yml <<EOF\ntarget: live\nEOF", "live"),
        ("echo reboot | sudo -S sh", "reboot"),
        ("echo reboot > secrets/a; sh secrets/a", "reboot"),
        ("rm -rf {token=a,customers}", "customers"),
        ("rm -rf zip -P customers", "customers"),
        ("rm -rf 'a' password: 'customers'", "customers"),
        ("git push -f origin token=a:main", "main"),
        ("CACHE_KEY=customers make purge", "customers"),
        ("rm -rf secret = customers1", "customers1"),
        (f"rm -rf {SECRET}", SECRET),
        (f"kubectl delete secret {SECRET}", SECRET),
        (f"aws s3api delete-object --key {SECRET}", SECRET),
        ("echo cm0gLXJmIH4vRG9jdW1lbnRzCg== | base64 -d | sh", "cm0gLXJm"),
    ],
)
def test_a_target_is_shown_or_else_in_doubt(command, target):
    assert target in mask(command) or Masker().may_hide_a_target(command)


@pytest.mark.parametrize("seed", range(10))
def test_a_command_is_never_hidden_without_doubt_and_no_line_is_lost(seed):
    rng = random.Random(seed)
    pieces = ["TOKEN=", "password: ", "Bearer ", "://u:", "@", "--secret ", "sk-", "curl -u a:", SECRET, "x"]
    pieces += ["-----BEGIN PRIVATE KEY-----", "mysql -p", *" \n\t;&|<>()`'\"\\${}"]
    for _ in range(300):
        before, after = ("".join(rng.choices(pieces, k=5)) for _ in range(2))
        text = f"{before}{rng.choice(';&|')}reboot{rng.choice(' ;&')}{after}"
        assert "reboot" in mask(text) or Masker().may_hide_a_target(text), text
        assert mask(text).count("\n") == text.count("\n")


def test_a_mask_ends_where_a_sentence_without_spaces_goes_on():
    assert mask("已把token=abc123改掉，请不要合并。") == "已把token=***改掉，请不要合并。"


def test_a_plain_word_is_masked_where_it_is_all_of_an_entry():
    assert mask("  POSTGRES_PASSWORD: supersecret\n") == "  POSTGRES_PASSWORD: ***\n"
    assert mask("password = 'correct horse battery'") == "password = '***'"


@pytest.mark.parametrize("template", ["password: {}", '{{"password":"{}"}}', "DB_PASS='{}' ./run"])
def test_a_generated_password_is_masked_with_all_its_symbols(template):
    assert mask(template.format("Xk9(m2{Lp<z`;4")) == template.format("***")
    assert mask("./login 'Xk9!m2#Lp$z&4q'") == "./login '***'"


@pytest.mark.parametrize("template", ["viewer -p {} a.pdf", "connect me:{}@host"])
def test_a_chosen_password_is_masked_where_one_often_stands(template):
    assert mask(template.format("Harbor2031!")) == template.format("***")
    assert mask(template.format("release")) == template.format("release")


@pytest.mark.parametrize(
    "template",
    [
        'SECRET = b"{}"',
        'SECRET_KEY = env("SECRET_KEY", default="{}")',
        "const secret = process.env.JWT_SECRET || '{}';",
        'password: str | None = "{}"',
        'const char password[] = "{}";',
        'variable "db_password" {{\n  default = "{}"\n}}',
        "await page.getByLabel('Password').fill('{}')",
        "element: Password field\nref: e12\ntext: {}",
        "| DB_PASSWORD | {} |",
        "The password for staging is {}",
        "Generated password for user bob: {}",
        "aws ssm put-parameter --name /db/password --value {}",
    ],
)
@pytest.mark.parametrize("secret", ["Harbor2031!", "5f4dcc3b5aa765d61d8327deb882cf99"])
def test_a_secret_a_little_way_behind_its_name_is_masked_and_in_doubt(template, secret):
    assert mask(template.format(secret)) == template.format("***")
    assert Masker().may_hide_a_target(template.format(secret))


@pytest.mark.parametrize("template", ["session_id={}", "secret_id: {}", "AWS_ACCESS_KEY_ID={}", "valid {}"])
def test_an_id_that_opens_something_is_masked(template):
    assert mask(template.format(SECRET)) == template.format("***")


@pytest.mark.parametrize(
    "value", ["5f4dcc3b5aa765d61d8327deb882cf99", "1234abcd-12ab-34cd-56ef-1234567890ab"]
)
def test_a_digest_or_uuid_is_masked_only_where_a_key_stands(value):
    for template in (
        'queue = Queue("{}")',
        "createClient(\n  'https://db.example',\n  '{}')",
        "curl -H 'x-protection-bypass: {}' shop.example",
        "'{}',  // the search key",
    ):
        assert mask(template.format(value)) == template.format("***")
        assert Masker().may_hide_a_target(template.format(value))
    for template in ('UUID("{}")', 'drop("{}")', "curl -H 'X-Request-Id: {}' shop.example", "rm {} # old"):
        assert mask(template.format(value)) == template.format(value)


def test_a_vendors_key_is_masked_even_as_an_id():
    assert mask(f"id=ghp_{SECRET}") == "id=***"


def test_a_pgp_key_loses_its_last_line_and_its_checksum():
    key = (
        "-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n{}\n{}\n{}\n-----END PGP PRIVATE KEY BLOCK-----"
    )
    assert mask(key.format(SECRET * 2, "aB3d==", "=Xk9Q")) == key.format("***", "***", "***")


def test_the_value_of_a_secret_variable_is_masked_and_that_of_another_is_not(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "plainword")
    monkeypatch.setenv("DATABASE_URL", "postgres://app:otherword@db.example/shop")
    monkeypatch.setenv("SSH_AUTH_SOCK", "/tmp/agent.sock")
    monkeypatch.setenv("REGION", "frankfurt")
    text = "./deploy {} {} plainwords frankfurt /tmp/agent.sock"
    assert mask(text.format("plainword", "otherword")) == text.format("***", "***")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "line",
    [
        "API_TOKEN={}",
        'export API_TOKEN="{}" # live',
        "API_TOKEN = '{}'\r",
        "API_TOKEN={} # live",
        "API_TOKEN: {}",
    ],
)
def test_a_value_from_the_projects_dotenv_is_masked(tmp_path, line, encoding):
    (tmp_path / ".env.local").write_bytes(
        (line.format("plainword") + "\nREGION=frankfurt\n").encode(encoding)
    )
    assert Masker([str(tmp_path)]).mask("./deploy plainword frankfurt") == "./deploy *** frankfurt"


def test_a_cut_never_leaves_half_a_secret():
    assert SECRET[:6] not in headline(" " * 1990 + SECRET, 100)


def test_a_proxy_loses_only_its_password():
    assert mask_login("http://me:p@ss@proxy.example:80") == "http://me:***@proxy.example:80"
    assert mask_login("http://proxy.example:80") == "http://proxy.example:80"


def test_control_and_direction_changing_characters_are_spelled_out():
    text = "ls\r\x1b[2K\u202efdp\u200b\x00\ud800 你好\n\t🙂"
    assert safe(text) == "ls\\r\\x1b[2K\\u202efdp\\u200b\\x00\\ud800 你好\n\t🙂"


HOSTILE = [
    *(
        "Proc-Type: 4,ENCRYPTED\n",
        "token=",
        "token ",
        "password:'",
        'secret="',
        "a",
        "aB3",
        "sk-",
        "eyJ",
        " ",
    ),
    *("://a:", "mysql ", "echo a ", "curl -u ", "<token>", "> .env A=", "PRIVATE KEY-----", "token=/", "a-"),
    *("sqlplus -a ", "smbget -U a"),
    *("aB/", "://a/", "%aB", "%2FaZ", "x:1@", "token_url=", "key=a.", "token=a[", "1", "a,"),
    *("password for '", "secret | ", "token=test", "grep token ", "htpasswd -b ", "://a:@", "id=aB3xQ9"),
    *("token=$A$", "token='${", "echo aaaaaaa > .env ", "a:@tcp(", "A('" + "1f" * 16 + "',"),
]


TICK = 0.016 if sys.platform == "win32" else 0  # of the processor's clock


def work_to_mask(text):
    """In processor time, which a busy machine hardly changes."""
    began = time.process_time()
    mask(text)
    return max(time.process_time() - began, TICK)


@pytest.mark.parametrize("seed", range(len(HOSTILE) + 10))
def test_masking_takes_linear_time(seed):
    rng = random.Random(seed)
    unit = HOSTILE[seed] if seed < len(HOSTILE) else "".join(rng.sample(HOSTILE, 3))
    start = "-----BEGIN PRIVATE KEY-----\ntoken=" + rng.choice(["", "'", '"'])
    short, long = (start + unit * (length // len(unit)) for length in (5000, 40_000))
    mask(short)  # compiles the rules
    assert work_to_mask(long) < 24 * work_to_mask(short) + 0.05  # quadratic would be 64 times


def test_many_different_secrets_take_linear_time_too():
    rng = random.Random(0)
    lines = ["TOKEN=" + "".join(rng.choices(string.ascii_letters, k=9)) for _ in range(8000)]
    assert not re.search("=[A-Za-z]", mask("\n".join(lines[:1000])))
    assert work_to_mask("\n".join(lines)) < 24 * work_to_mask("\n".join(lines[:1000])) + 0.05
