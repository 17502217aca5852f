//! The keys here are made up, and are joined at run time so that no scanner takes them for real.

use crate::memory_host::MemoryHost;
use crate::session::asked;
use crate::{has, lacks};
use baton_guest::redact;

const BODY: &str = "q8Zr2LmX7vKp4TnB9wYc3HdF6sJa1GeU5oRi";
const COMMIT: &str = "9fceb02d0ae598e95dc970b74767f19372d61af8";
const UUID: &str = "3f2a9c1e-77b4-4d0a-9c55-0e1f2a3b4c5d";

/// Plain text is passed over in blocks, so a secret must be found wherever in one it falls.
fn at_every_offset() -> impl Iterator<Item = impl Fn(&str) -> String> {
    (0..34).map(|offset| {
        move |text: &str| format!("Look{}\n{text}\nand so on, and so forth", " ".repeat(offset))
    })
}

#[test]
fn vendors_keys_are_removed() {
    let starts =
        ["ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-proj-", "sk_live_", "xoxb-", "hf_", "npm_"];
    let others = [
        format!("AKIA{}", BODY[..16].to_uppercase()),
        format!("AIza{}", &BODY[..35]),
        format!("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{BODY}"),
    ];

    for key in starts.map(|start| format!("{start}{BODY}")).into_iter().chain(others) {
        for surrounded in at_every_offset() {
            assert_eq!(redact(&surrounded(&key)), surrounded("[redacted]"));
        }
    }
}

#[test]
fn labelled_values_are_removed_and_their_surroundings_stay() {
    let places = [
        "export STRIPE_SECRET_KEY=@ && ./run",
        "DB_PASSWORD='@' make",
        r#"{"apiKey": "@", "region": "eu"}"#,
        "client_secret: @\nport: 80",
        "deploy --token @ --fast",
        "deploy --password=@ --fast",
        "curl -H 'Authorization: Bearer @' localhost",
        "postgres://shop:@\0db.example/shop",
        "sql.Open(\"mysql\", \"shop:@\0tcp(db:3306)/shop\")",
        "DSN=shop:@\0unix(/run/mysqld.sock)/shop",
        "https://example.com/a?page=2&access_token=@&sort=up",
        "The password is @ for now.",
        "密码是 @ ，请保存。",
        "Here's my API key: @",
        "- name: DB_PASSWORD\n  value: @\n",
        r#"{"name":"DB_PASSWORD","value":"@"}"#,
        "define('DB_PASSWORD', '@');",
        "Password:\n@\nThanks",
        r#"password: str = "@""#,
        "curl localhost \\\n  -u admin:@",
        "CREATE USER app IDENTIFIED BY '@';",
        "redis-cli -a @ ping",
        "ENV API_TOKEN @",
        "Server=db;Password=@;Encrypt=true",
        "<password>@</password>",
        "The password for staging is @.",
        "user: admin pass: @",
        "パスワードは「@」です",
        "APIキー: @",
        "Das Passwort ist @",
        "la contraseña es @",
    ];

    for place in places {
        let filled = |value| place.replace('@', value).replace('\0', "@");
        for surrounded in at_every_offset() {
            assert_eq!(redact(&surrounded(&filled("h7Kq92mZx4Tb"))), surrounded(&filled("[redacted]")));
        }
    }
}

#[test]
fn passwords_that_look_like_words_or_code_are_removed() {
    let cases = [
        ("POSTGRES_PASSWORD: @", "mysecretpassword"),
        ("spring.datasource.password=@", "Acme.Prod2024"),
        ("Server=db;Password=@;Encrypt=true", "CorrectHorse"),
        ("user=app password=@ dbname=app", "correcthorse"),
        ("JWT_SECRET=@", "keyboardcat"),
        ("JWT_SECRET=\"@\"", "my long phrase"),
        ("DB_PASSWORD='@'", "{x9Kq2mZ!aa"),
        ("DB_PASSWORD=@", "ab<9Kq2mZxx"),
        ("password=@", "Passwört123"),
        ("SMTP_PASS=@\n", "abcd efgh ijkl mnop"),
        ("MAPS_KEY=@", &COMMIT[..32]),
    ];

    for (place, secret) in cases {
        assert_eq!(redact(&place.replace('@', secret)), place.replace('@', "[redacted]"));
    }
}

#[test]
fn private_key_is_removed_whole() {
    let key = format!("-----BEGIN RSA {0}-----\n{BODY}\n{BODY}==\n-----END RSA {0}-----", "PRIVATE KEY");

    let clean = redact(&format!("Before\n{key}\nAfter")).into_owned();

    has(&clean, &["Before", "[redacted]", "After"]);
    lacks(&clean, &[BODY]);
}

#[test]
fn hashes_ids_paths_and_code_stay() {
    let ordinary = [
        &format!("git show {COMMIT}"),
        &format!("session {UUID} ended"),
        "src/auth/token_store.rs:41",
        "let token = lexer.next_token();",
        "password = os.environ[\"DB_PASSWORD\"]",
        "API_KEY=$API_KEY ./run",
        "max_tokens: 4096",
        "fmt.Sprintf(\"%s:%s@tcp(%s)/shop\", user, pass, host)",
        "root:@tcp(localhost)/shop",
        "パスワードはargon2idでハッシュ化して、トークンは200000まで",
        "PASSWORD_HASH_ALGORITHM=argon2id SORT_KEY=created_at_desc",
        "primary_key_column = \"customer_id_v2\"",
        "render_pass: shadow",
        "forgotPassword: \"Forgot your password?\"",
        "pwd: src/app",
        "export OPENAI_API_KEY=your-key",
        "--- PASS: TestTruncateTranscriptAtUUIDInHTTPLog",
        "login(password=new_password)",
        "password:\n  min_length: 12",
        "secret = settings.secret_key",
        "fn check(password: &str, secret: Option<String>)",
        "https://example.com/search?q=keys&page=2",
    ];

    for text in ordinary {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn key_is_in_no_file_wherever_it_was_said() {
    let key = format!("ghp_{BODY}");
    let mut session = asked(&format!("<baton-brief from=\"pi\">\nThe key was {key}.\n</baton-brief>"));
    session.user(&format!("Deploy {COMMIT} for {UUID} with {key}"));
    session.bash(&format!("DEPLOY_TOKEN={BODY} make test")).fails(&format!("denied for {key}"));
    session.bash(&format!("git push https://bot:{BODY}@example.com/shop")).gives(&format!("used {key}"));
    let mut host = MemoryHost::new(session.agent(&format!("I used {key}.")).text(), usize::MAX);
    host.ok(&format!("pin Rotate {key}"));

    host.ok(&format!("now revoke {key}"));
    host.ok("export");

    has(&host.ok("show"), &[COMMIT, UUID]);
    assert!(host.store.keys().any(|key| key.contains("/export/")));
    for (key, text) in &host.store {
        lacks(&format!("{key}\n{text}"), &[&BODY[..12], &BODY[24..]]);
    }
}
