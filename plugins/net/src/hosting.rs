//! The parts of joining, for a process that hosts many servers behind one port, as
//! `playfield_matchmaking` does.
//!
//! It binds a [`SharedPort`] and gives it to each server with [`listen_on`]. From each TLS
//! connection that names [`JOIN_PROTOCOL`] it reads an [`Application`], picks a server by its
//! token, and replies with what [`hear`] says.

pub use crate::{
    join::{
        Address, Answer, Application, BINDING_LABEL, JOIN_PROTOCOL, client_config, judge, source_of,
    },
    link::SharedPort,
    server::{hear, listen_on},
};
