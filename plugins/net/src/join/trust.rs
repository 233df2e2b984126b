//! Whether a client believes a server's certificate: an authority vouches for it, or it is the one
//! that this address showed before.

use std::{
    io::ErrorKind,
    sync::{Arc, LazyLock},
};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{self, CryptoProvider},
    pki_types::{CertificateDer, ServerName, UnixTime},
};

use super::{Address, KeyFolder, NetError, certificate::fingerprint, keys::read_text};

/// In place of a fingerprint: this address must go on showing a certificate from an authority.
const AUTHORITY: &str = "authority";

static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(crypto::aws_lc_rs::default_provider()));

/// The system's authorities, or those in `SSL_CERT_FILE`. `None` on a system that has none.
static AUTHORITIES: LazyLock<Option<Arc<WebPkiServerVerifier>>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    WebPkiServerVerifier::builder_with_provider(roots.into(), PROVIDER.clone())
        .build()
        .ok()
});

/// Its handshake only proves that the server holds the key of what it shows. Call [`judge`] before
/// writing anything.
pub fn client_config() -> Result<ClientConfig, Error> {
    let builder = ClientConfig::builder_with_provider(PROVIDER.clone());
    let builder = builder.with_safe_default_protocol_versions()?.dangerous();
    Ok(builder
        .with_custom_certificate_verifier(Arc::new(KeyHolder))
        .with_no_client_auth())
}

/// Accepts and remembers `chain` for `address` and returns its fingerprint, or says why not.
pub fn judge(
    chain: &[CertificateDer],
    address: &Address,
    folder: &KeyFolder,
) -> Result<String, String> {
    let (own, issuers) = chain
        .split_first()
        .ok_or("the server showed no certificate")?;
    let verdict = (AUTHORITIES.as_ref())
        .map(|it| it.verify_server_cert(own, issuers, &address.host, &[], UnixTime::now()));
    let shown = match verdict {
        Some(Ok(_)) => AUTHORITY.to_owned(),
        Some(Err(Error::InvalidCertificate(fault))) if is_misused(&fault) => {
            return Err(format!(
                "the certificate of {address} is not valid: {fault}"
            ));
        }
        _ => fingerprint(own),
    };

    let name = format!(
        "{}_{}",
        address.host.to_str().replace(':', "-"),
        address.port
    );
    let path = folder.0.join("known-servers").join(name);
    let stored = match read_text(&path) {
        Ok(known) if known.trim().eq_ignore_ascii_case(&shown) => Ok(()),
        Ok(_) if shown != AUTHORITY => {
            return Err(format!(
                "the server at {address} shows another certificate than before, so it may be an \
                 impostor; if its operator confirms {shown}, delete {}",
                path.display()
            ));
        }
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => playfield_core::files::staged(&path, format!("{shown}\n").as_bytes())
            .and_then(|file| Ok(file.persist(&path).map(drop)?)),
    };
    stored.map_err(|error| NetError::file(&path, error).to_string())?;
    Ok(fingerprint(own))
}

/// A certificate that is out of date or meant for someone else is not one to pin.
fn is_misused(fault: &CertificateError) -> bool {
    use CertificateError::*;
    matches!(
        fault,
        Expired
            | ExpiredContext { .. }
            | NotValidYet
            | NotValidYetContext { .. }
            | NotValidForName
            | NotValidForNameContext { .. }
    )
}

#[derive(Debug)]
struct KeyHolder;

impl ServerCertVerifier for KeyHolder {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER
            .signature_verification_algorithms
            .supported_schemes()
    }
}
