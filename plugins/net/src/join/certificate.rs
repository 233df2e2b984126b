//! The certificate that a server shows.

use std::{io, path::Path, sync::Arc};

use bevy::prelude::*;
use rustls::{
    ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use super::{
    KeyFolder, NetError,
    keys::{hex, read_or_create, read_text, sha256},
};

/// What the join endpoint shows. Insert one before [`listen`](crate::listen) to use a certificate
/// from an authority; otherwise the server makes its own.
#[derive(Resource, Clone)]
pub struct Certificate {
    pub(super) config: Arc<ServerConfig>,
    fingerprint: String,
}

impl Certificate {
    /// Reads a certificate chain and its private key, both in PEM form.
    pub fn from_files(chain: &Path, key: &Path) -> Result<Self, NetError> {
        let read = |path| read_text(path).map_err(|error| NetError::file(path, error));
        Self::from_pem((chain, &read(chain)?), (key, &read(key)?))
    }

    /// The self-made certificate in `server.pem` in `folder`, which is made if it is not there.
    pub fn load_or_create(folder: &KeyFolder) -> Result<Self, NetError> {
        let path = folder.0.join("server.pem");
        let text = read_or_create(&path, || {
            let made = rcgen::generate_simple_self_signed(["playfield".to_owned()]);
            let made = made.map_err(io::Error::other)?;
            Ok(made.cert.pem() + &made.signing_key.serialize_pem())
        })?;
        Self::from_pem((&path, &text), (&path, &text))
    }

    /// The SHA-256 of the certificate, which clients pin.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// For a TLS server of your own that shows it.
    pub fn tls(&self) -> ServerConfig {
        (*self.config).clone()
    }

    fn from_pem(chain: (&Path, &str), key: (&Path, &str)) -> Result<Self, NetError> {
        let certificates = CertificateDer::pem_slice_iter(chain.1.as_bytes());
        let certificates = (certificates.collect::<Result<Vec<_>, _>>().ok())
            .filter(|it| !it.is_empty())
            .ok_or_else(|| NetError::file(chain.0, "it holds no certificate in PEM form"))?;
        let secret = PrivateKeyDer::from_pem_slice(key.1.as_bytes())
            .map_err(|_| NetError::file(key.0, "it holds no private key in PEM form"))?;
        let fingerprint = fingerprint(&certificates[0]);
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .and_then(|it| {
                it.with_no_client_auth()
                    .with_single_cert(certificates, secret)
            })
            .map_err(|error| {
                NetError::file(
                    key.0,
                    format!("it is not the key of {}: {error}", chain.0.display()),
                )
            })?;
        config.send_tls13_tickets = 0;
        Ok(Self {
            config: Arc::new(config),
            fingerprint,
        })
    }
}

pub(super) fn fingerprint(certificate: &CertificateDer) -> String {
    hex(sha256(certificate).as_ref())
}
