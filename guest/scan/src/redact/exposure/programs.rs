//! The programs that print secrets, and the words that ask them to.

use super::names::{is_path_of_secret, is_secret_name, names_in};
use super::{SecretForm, files};
use crate::redact::label::has_word;

// Each line has a program, and then words that must all be among its arguments. `|` parts alternatives,
// and a word after `!` must be absent.
const VALUES: &str = "\
gh auth token
glab config get token
gcloud print-access-token|print-identity-token|print-refresh-token
aws get-login-password
az acr --expose-token
vault|bao print token
kubectl|oc|k create token
oc whoami -t|--show-token
heroku auth:token
fly|flyctl auth token
fly|flyctl tokens create
op read
bw get password|totp|notes
bw unlock|login --raw
rbw get|code
pass|gopass|passage show|generate|otp|cat
secret-tool lookup
keyring get
security find-generic-password|find-internet-password -w
openssl rand
wg genkey|genpsk
rails|rake secret
mix phx.gen.secret
php key:generate --show
systemd-creds decrypt|cat
";
const RECORDS: &str = "\
aws secretsmanager get-secret-value|batch-get-secret-value|get-random-password
aws ssm --with-decryption
aws kms decrypt|generate-data-key
aws get-authorization-token|get-token|generate-db-auth-token|get-password-data
aws get-session-token|assume-role|get-federation-token|get-role-credentials|create-access-key|export-credentials
gcloud get-key-string
az keyvault secret show|set
az get-access-token|create-for-rbac|list-keys|show-connection-string|list-publishing-credentials
az keys|credential list|show|reset|renew
vault|bao kv get
vault|bao read|unwrap|login
vault|bao write -field|-f|-force
vault|bao token create
vault|bao operator init
oc extract --to=-
op item get
bw get item
bw list items
lpass show
keepassxc-cli show
doppler secrets get
infisical secrets get
chamber read
docker-credential-desktop|docker-credential-osxkeychain|docker-credential-pass get
get-secret|get-azkeyvaultsecret|get-secsecretvalue|get-azaccesstoken
";
const ENTRIES: &str = "\
aws secretsmanager get-secret-value SecretString
gcloud secrets versions access
kubectl|oc|k view-secret
ansible-vault view
sops -d|--decrypt|decrypt
";
const SETTINGS: &str = "\
export|declare -p
docker|docker-compose|podman config|inspect !-f|--format
kubectl|oc|k config view
helm get values|manifest|all
heroku config
railway variables
netlify env:list
doppler secrets
infisical secrets|export
chamber env|export
az appsettings list
aws get-function-configuration
aws-vault export
terraform|tofu output !-raw
pulumi --show-secrets
rails credentials:show
dotnet user-secrets list
git credential fill
gh auth status -t|--show-token
rclone config show|dump
security -g
get-childitem|gci|dir|ls env:|Env:
";
/// These print the setting that they are asked for.
const GETTERS: &str = "\
aws configure get
aws ssm get-parameter|get-parameters
heroku config:get
netlify env:get
git|npm|pnpm|yarn|pulumi|poetry|composer config|get
terraform|tofu output
dotenv|consul|etcdctl get
launchctl getenv
redis-cli config|CONFIG get|GET
";

pub fn is_known(program: &str) -> bool {
    has_word("env set printenv gpg age curl get-item gi", program)
        || [VALUES, RECORDS, ENTRIES, SETTINGS, GETTERS]
            .iter()
            .any(|table| rows(table, program).next().is_some())
}

/// What `program` prints, if that holds secrets.
pub fn content(program: &str, arguments: &[String]) -> Option<SecretForm> {
    if !is_known(program) || arguments.iter().any(|word| has_word("--help help", word)) {
        return None;
    }
    let is_given = |wanted: &str| {
        let is_choice =
            |choice| arguments.iter().any(|word| word == choice || word.split('=').next() == Some(choice));
        wanted.trim_start_matches('!').split('|').any(is_choice) != wanted.starts_with('!')
    };
    let is_in = |table| rows(table, program).any(|mut wanted| wanted.all(is_given));
    let names_secret = || arguments.iter().any(|word| names_in(word).any(is_secret_name));
    Some(match (program, arguments) {
        ("env" | "set" | "printenv", []) => SecretForm::Settings,
        ("pass" | "gopass", [entry]) if entry.contains('/') && !entry.ends_with('/') => SecretForm::Value,
        ("kubectl" | "oc" | "k", _) if prints_kubernetes_secret(arguments) => {
            if selects_entries(arguments) {
                SecretForm::Entries
            } else {
                SecretForm::Record
            }
        }
        ("gpg" | "age", [.., path]) if is_given("-d|--decrypt") => files::content(path)?,
        ("docker" | "podman", _) if arguments.iter().any(|word| word.contains(".Config.Env")) => {
            SecretForm::Settings
        }
        ("curl", _) if arguments.iter().any(|word| word.contains("/v1/secret/")) => SecretForm::Record,
        _ if is_in(VALUES) => SecretForm::Value,
        _ if is_in(ENTRIES) => SecretForm::Entries,
        _ if is_in(RECORDS) => SecretForm::Record,
        _ if is_in(GETTERS) && names_secret() => {
            if program == "aws" {
                SecretForm::Record
            } else {
                SecretForm::Value
            }
        }
        ("aws" | "az", _)
            if arguments.windows(2).any(|pair| pair[0] == "--query" && is_path_of_secret(&pair[1])) =>
        {
            SecretForm::Record
        }
        _ if is_in(SETTINGS) => SecretForm::Settings,
        ("get-item" | "gi" | "get-childitem" | "gci", [name]) if names_secret() && name.contains("nv:") => {
            SecretForm::Record
        }
        _ => return None,
    })
}

/// The words that each row for `program` wants.
fn rows<'a>(
    table: &'static str,
    program: &'a str,
) -> impl Iterator<Item = impl Iterator<Item = &'static str>> + 'a {
    let is_word = |at: &usize| {
        let (before, after) = (&table[..*at], &table[at + program.len()..]);
        (before.is_empty() || before.ends_with(['\n', '|'])) && after.starts_with([' ', '|', '\n'])
    };
    let places = memchr::memmem::find_iter(table.as_bytes(), program.as_bytes()).filter(is_word);
    places.filter_map(|at| {
        let is_in_first_word = !table[..at].rsplit('\n').next()?.contains(' ');
        is_in_first_word.then(|| table[at..].lines().next().unwrap_or_default().split(' ').skip(1))
    })
}

/// Without a format, or with one that asks only for names, `kubectl get secret` prints no value.
fn prints_kubernetes_secret(arguments: &[String]) -> bool {
    let is_secrets = |word: &String| word.split([',', '/']).any(|kind| has_word("secret secrets", kind));
    let has_values = |word: &String| {
        let format = word.trim_start_matches("--output").trim_start_matches("-o").trim_start_matches('=');
        has_word("yaml json", format) || word.contains("{{.}}")
    };
    arguments.iter().any(is_secrets) && (arguments.iter().any(has_values) || selects_entries(arguments))
}

/// Whether a template or a script goes into the field that holds a secret's entries.
pub fn selects_entries(arguments: &[String]) -> bool {
    arguments
        .iter()
        .any(|word| [".data", "['data']", ".SecretString"].iter().any(|field| word.contains(field)))
}
