//! What every HTTP client of the host has in common.

use std::sync::Arc;
use std::{env, fs, io};

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy};

/// A client for `url`, with the proxy and the certificates that the environment names. The caller
/// adds its own timeouts.
pub fn client(url: &str) -> io::Result<ConfigBuilder<AgentScope>> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no CMake")]
    let provider = rustls::crypto::ring::default_provider();
    let url: Uri = url.parse().unwrap_or_default();
    let tls = TlsConfig::builder()
        .root_certs(root_certificates(&url)?)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    Ok(Agent::config_builder()
        .proxy(proxy(&url, |name| env::var(name).ok())?)
        .tls_config(tls.build())
        .user_agent(concat!("longarc-host/", env!("CARGO_PKG_VERSION"))))
}

/// The platform's verifier heeds `SSL_CERT_FILE` on Linux alone.
fn root_certificates(url: &Uri) -> io::Result<RootCerts> {
    let path = env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty());
    let Some(path) = path.filter(|_| url.scheme_str() == Some("https")) else {
        return Ok(RootCerts::PlatformVerifier);
    };
    let unusable = |cause: &dyn std::fmt::Display| {
        let path = path.display();
        io::Error::other(format!(
            "SSL_CERT_FILE names {path} ({cause}); name a PEM file, or unset it"
        ))
    };
    let pem = fs::read(&path).map_err(|error| unusable(&error))?;
    let certificates = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    match Vec::from_iter(certificates).as_slice() {
        [] => Err(unusable(&"it holds no certificate")),
        certificates => Ok(RootCerts::new_with_certs(certificates)),
    }
}

/// As curl and Python choose it. ureq by itself takes the first variable, whatever the URL's scheme.
fn proxy(url: &Uri, environment: impl Fn(&str) -> Option<String>) -> io::Result<Option<Proxy>> {
    let variable = |stem: &str| {
        let name = format!("{stem}_proxy");
        let value = environment(&name).or_else(|| environment(&name.to_uppercase()))?;
        Some((name, value.trim().to_owned())).filter(|(_, value)| !value.is_empty())
    };
    let Some((name, address)) = url.scheme_str().and_then(variable).or_else(|| variable("all"))
    else {
        return Ok(None);
    };
    // The value is not repeated, since it may hold a password.
    let invalid =
        |_| io::Error::other(format!("{name} is not a URL; write it like http://proxy:3128"));
    let given = Proxy::new(&address).map_err(invalid)?;
    let mut proxy = Proxy::builder(given.protocol()).host(given.host()).port(given.port());
    if let Some(username) = given.username() {
        proxy = proxy.username(username).password(given.password().unwrap_or_default());
    }
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    let (_, exempt) = variable("no").unwrap_or_default();
    for host in exempt.split([',', ' ']).filter(|host| !host.is_empty()) {
        let host = host.strip_suffix(&port).unwrap_or(host).trim_start_matches('.');
        proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    proxy.build().map(Some).map_err(invalid)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn via(url: &str, variables: &[(&str, &str)]) -> Option<String> {
        let value = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        let url = url.parse().unwrap();
        let proxy = proxy(&url, value).unwrap().filter(|proxy| !proxy.is_no_proxy(&url))?;
        Some(format!("{}@{}", proxy.password().unwrap_or_default(), proxy.host()))
    }

    #[test]
    fn the_scheme_picks_the_variable_and_lower_case_wins() {
        let set = [
            ("ALL_PROXY", "socks5://all"),
            ("HTTPS_PROXY", "upper"),
            ("https_proxy", "u:p%40@lower:1"),
        ];
        assert_eq!(via("https://a.test", &set).unwrap(), "p@@lower");
        assert_eq!(via("http://a.test", &set).unwrap(), "@all");
        assert_eq!(via("http://a.test", &set[1..]), None);
    }

    #[test]
    fn an_exemption_covers_subdomains_and_may_have_a_port() {
        let set = [("http_proxy", "p"), ("NO_PROXY", "a.test, .b.test,c.test:8")];
        for url in ["http://a.test", "http://x.a.test:1", "http://b.test", "http://c.test:8"] {
            assert_eq!(via(url, &set), None, "{url}");
        }
        assert!(["http://xa.test", "http://c.test:9"].iter().all(|url| via(url, &set).is_some()));
    }
}
