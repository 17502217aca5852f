//! What a file's path says that it holds.

use super::SecretForm;
use super::names::is_secret_name;
use crate::redact::label::has_word;

const SETTINGS_FILES: &str = ".envrc .flaskenv .dev.vars environ .npmrc .yarnrc.yml .pypirc .my.cnf .mylogin.cnf \
    .s3cfg .boto .dockercfg .dockerconfigjson .git-credentials .terraformrc .databrickscfg .pg_service.conf \
    credentials .credentials .secrets secrets kubeconfig rclone.conf auth.json local.settings.json";
const SETTINGS_PATHS: [&str; 5] = [
    ".docker/config.json",
    ".kube/config",
    "gh/hosts.yml",
    ".gradle/gradle.properties",
    "wireguard/wg0.conf",
];
const DATA_EXTENSIONS: &str = "json yaml yml toml ini conf cfg properties";
/// A file with one of these in its name is there to be shared.
const SAMPLES: &str = "example examples sample template tpl tmpl dist schema defaults pub public";
const TRANSLATIONS: &str = "locale locales i18n lang translations messages";
const CODE_AND_TEXT: &str = "js mjs cjs ts tsx jsx py rb go rs php java kt cs c h md rst html lock log crt";

pub fn content(path: &str) -> Option<SecretForm> {
    let path = path.to_ascii_lowercase().replace('\\', "/");
    let path = path.trim_end_matches(".gpg").trim_end_matches(".age");
    let (folder, name) = path.rsplit_once(['/', ':']).unwrap_or(("", path));
    let name = name.trim_end_matches('*').trim_end_matches(".bak");
    let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    if has_word(CODE_AND_TEXT, extension) || name.split(['.', '-', '_']).any(|part| has_word(SAMPLES, part)) {
        return None;
    }
    if folder.split('/').any(|name| has_word(TRANSLATIONS, name)) {
        return None;
    }
    let is_in_store = folder.split('/').rev().take(3).any(|name| has_word("secrets .secrets", name));
    let is_named_so =
        is_secret_name(stem) || stem.split('.').any(|part| has_word("secrets credentials creds", part));
    Some(match name {
        ".pgpass" | "pgpass" | "pgpass.conf" => SecretForm::Colons(4),
        ".htpasswd" | "htpasswd" => SecretForm::Colons(1),
        "shadow" if folder.ends_with("etc") => SecretForm::Colons(1),
        ".netrc" | "_netrc" | "netrc" | ".authinfo" => SecretForm::Netrc,
        // The system's own `passwd` files hold none, and a program may be named for what it does to a secret.
        _ if ["bin", "scripts", "pam.d"].iter().any(|end| folder.ends_with(end)) || path == "/etc/passwd" => {
            return None;
        }
        _ if stem == ".env" || name.starts_with(".env.") || name.starts_with(".env-") => SecretForm::Settings,
        _ if has_word("env tfvars tfstate", extension) || has_word(SETTINGS_FILES, name) => {
            SecretForm::Settings
        }
        _ if SETTINGS_PATHS.iter().any(|end| path.ends_with(end)) => SecretForm::Settings,
        _ if has_word(DATA_EXTENSIONS, extension) && (is_named_so || is_in_store) => SecretForm::Settings,
        _ if has_word("key secret token pass password cookie", extension) => SecretForm::Value,
        _ if name == "namespace" || name.starts_with("requirements") => return None,
        _ if matches!(extension, "" | "txt") && (is_named_so || is_in_store) => SecretForm::Value,
        _ => return None,
    })
}
