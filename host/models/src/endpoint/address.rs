//! Where a model is served, and the key that goes there.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow, ensure};
use url::{Host, Url};

use crate::RequestExtras;
use crate::backend::Service;

/// A host that starts with a dot stands for its subdomains. Of two variables, the first that is set counts.
const DEFAULT_KEY_VARIABLES: [(&str, &str); 10] = [
    ("api.cohere.com", "COHERE_API_KEY"),
    ("api.cohere.com", "CO_API_KEY"),
    ("api.jina.ai", "JINA_API_KEY"),
    ("api.anthropic.com", "ANTHROPIC_API_KEY"),
    ("generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    ("generativelanguage.googleapis.com", "GOOGLE_API_KEY"),
    ("openrouter.ai", "OPENROUTER_API_KEY"),
    ("api.openai.com", "OPENAI_API_KEY"),
    ("api.deepseek.com", "DEEPSEEK_API_KEY"),
    (".openai.azure.com", "AZURE_OPENAI_API_KEY"),
];
/// Shorter keys are placeholders, such as `ollama`, and may well be words of a real reply.
const MIN_SECRET_BYTES: usize = 8;
const REDACTED: &str = "[key]";

impl Service {
    fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Embeddings => "/embeddings",
            Self::Rerank => "/rerank",
        }
    }
}

/// It has no `Debug`, and its `Display` leaves out the query, where some gateways want a key.
#[derive(Clone, PartialEq)]
pub(crate) struct Address {
    url: Url,
    key_variable: Option<String>,
    key: Option<String>,
    pub extras: RequestExtras,
    /// Those among the extras.
    secrets: Vec<String>,
}

/// None if the variable is not set, or empty.
pub(crate) fn read_secret(
    variable: &str,
    environment: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<String>> {
    // What is no variable's name may be the key itself, so it is not repeated.
    ensure!(
        variable.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')),
        "give the name of the environment variable that holds the key, in capitals, not the key"
    );
    Ok(environment(variable).map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()))
}

impl Address {
    /// No message repeats `base`, which could hold a key.
    pub fn parse(base: &str, service: Service) -> Result<Self> {
        let advice = "write it like http://127.0.0.1:8080/v1";
        let mut url = Url::parse(base).map_err(|error| anyhow!("bad URL ({error}); {advice}"))?;
        ensure!(matches!(url.scheme(), "http" | "https"), "the URL is not HTTP; {advice}");
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "the URL holds a credential; put it in an environment variable and name that with \
             --key-env"
        );
        let path = url.path().trim_end_matches('/');
        let path = [Service::Chat, Service::Embeddings, Service::Rerank]
            .iter()
            .find_map(|service| path.strip_suffix(service.path()))
            .unwrap_or(path);
        url.set_path(&format!("{path}{}", service.path()));
        url.set_fragment(None);
        let (key_variable, key, extras, secrets) = Default::default();
        Ok(Self { url, key_variable, key, extras, secrets })
    }

    pub fn with_extras(self, (extras, secrets): (RequestExtras, Vec<String>)) -> Self {
        Self { extras, secrets, ..self }
    }

    /// Reads the key from `variable`, or else from the variable that is meant for this host.
    pub fn with_key(
        mut self,
        variable: Option<&str>,
        environment: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let Some(name) = variable.or(self.default_key_variable(environment)) else {
            return Ok(self);
        };
        self.key = read_secret(name, environment)?;
        ensure!(self.key.is_some() || variable.is_none(), "{name} is not set; put the key in it");
        ensure!(
            self.key.iter().flat_map(|key| key.bytes()).all(|byte| byte.is_ascii_graphic()),
            "{name} holds a space or another character that no key has; set it again"
        );
        self.key_variable = Some(name.to_owned());
        Ok(self)
    }

    fn default_key_variable(
        &self,
        environment: &dyn Fn(&str) -> Option<String>,
    ) -> Option<&'static str> {
        let secure = self.url.scheme() == "https" && self.url.port().is_none();
        let host = self.url.domain().filter(|_| secure)?;
        let meant = |known: &str| host == known || known.starts_with('.') && host.ends_with(known);
        let names = DEFAULT_KEY_VARIABLES.iter().filter(|(known, _)| meant(known));
        names.map(|(_, name)| *name).min_by_key(|name| environment(name).is_none())
    }

    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// The host, and its port unless that is the scheme's own.
    pub fn authority(&self) -> &str {
        self.url.authority()
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            _ => self.host() == "localhost",
        }
    }

    /// One of the operator's own may replace the key's.
    pub fn headers(&self) -> BTreeMap<String, String> {
        let key = self.key_header().map(|(name, value)| (name.to_owned(), value));
        key.into_iter().chain(self.extras.headers.clone()).collect()
    }

    fn key_header(&self) -> Option<(&'static str, String)> {
        let key = self.key.as_ref()?;
        // Azure's classic routes take a bearer token only from Entra ID, and that is a JWT.
        let classic_azure = self.url.path().contains("/openai/deployments/");
        Some(if classic_azure && !key.starts_with("eyJ") {
            ("api-key", key.clone())
        } else {
            ("authorization", format!("Bearer {key}"))
        })
    }

    /// What to do when the endpoint does not accept the key.
    pub fn key_advice(&self) -> String {
        match (&self.key_variable, &self.key) {
            (Some(name), Some(_)) => format!("check the key in {name}"),
            (Some(name), None) => format!("put a key in {name}"),
            (None, _) => "name the variable that holds its key with --key-env".to_owned(),
        }
    }

    /// `text` without any secret, and without the values of the URL's query.
    pub fn redact(&self, text: &str) -> String {
        let decoded = self.url.query_pairs().filter(|(name, _)| name != "api-version");
        let raw = (self.url.query().unwrap_or_default().split('&'))
            .filter_map(|pair| pair.split_once('='))
            .filter(|(name, _)| *name != "api-version");
        (self.key.iter().chain(&self.secrets).cloned())
            .chain(decoded.map(|(_, value)| value.into_owned()))
            .chain(raw.map(|(_, value)| value.to_owned()))
            .filter(|secret| secret.len() >= MIN_SECRET_BYTES)
            .fold(text.to_owned(), |text, secret| text.replace(&secret, REDACTED))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.url[..url::Position::AfterPath])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(base: &str) -> Address {
        let address = Address::parse(base, Service::Chat).unwrap();
        address.with_key(None, &|name| Some(format!("value-of-{name}\n"))).unwrap()
    }

    #[test]
    fn joins_paths_and_keeps_the_query() {
        for base in ["http://h/v1", "http://h/v1/", "http://h/v1/chat/completions"] {
            assert_eq!(address(base).url(), "http://h/v1/chat/completions");
        }
        let azure = address("https://r.openai.azure.com/openai/deployments/d?api-version=1");
        assert!(azure.url().ends_with("/deployments/d/chat/completions?api-version=1"));
        assert_eq!(azure.key_header(), Some(("api-key", "value-of-AZURE_OPENAI_API_KEY".into())));
    }

    #[test]
    fn a_default_key_goes_to_its_own_host_alone() {
        let header = address("https://api.openai.com/v1").key_header();
        assert_eq!(header, Some(("authorization", "Bearer value-of-OPENAI_API_KEY".into())));
        for base in [
            "http://api.openai.com/v1",
            "https://api.openai.com:8443/v1",
            "https://api.openai.com.example/v1",
            "https://notapi.openai.com/v1",
            "https://notopenai.azure.com/v1",
            "https://example.test/api.openai.com",
            "http://127.0.0.1:8080/v1",
        ] {
            assert_eq!(address(base).key_header(), None, "{base}");
        }
    }

    #[test]
    fn each_provider_has_its_usual_variable() {
        let gemini = "https://generativelanguage.googleapis.com/v1beta/openai/";
        for (base, variable) in [
            ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
            ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
            (gemini, "GEMINI_API_KEY"),
            (gemini, "GOOGLE_API_KEY"),
        ] {
            let only = |name: &str| (name == variable).then(|| "k".to_owned());
            let address = Address::parse(base, Service::Chat).unwrap().with_key(None, &only);
            assert_eq!(address.unwrap().headers()["authorization"], "Bearer k", "{variable}");
        }
    }

    #[test]
    fn a_key_in_the_query_is_never_shown() {
        let address = address("http://h/v1?key=very%2Bsecret&api-version=2024-10-21");
        assert_eq!(address.to_string(), "http://h/v1/chat/completions");
        assert_eq!(
            address.redact("very+secret very%2Bsecret 2024-10-21"),
            "[key] [key] 2024-10-21"
        );
    }
}
