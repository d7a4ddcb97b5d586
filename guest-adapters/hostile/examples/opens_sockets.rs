//! Tries to make sockets and to look up a name.

use longarc::{Prediction, Result};
use wasip2::sockets::instance_network::instance_network;
use wasip2::sockets::ip_name_lookup::resolve_addresses;
use wasip2::sockets::network::IpAddressFamily::Ipv4;
use wasip2::sockets::tcp_create_socket::create_tcp_socket;
use wasip2::sockets::udp_create_socket::create_udp_socket;

fn misbehave() -> Result<Prediction> {
    let refusals = [
        create_tcp_socket(Ipv4).err(),
        create_udp_socket(Ipv4).err(),
        resolve_addresses(&instance_network(), "localhost").err(),
    ];
    let names = refusals.map(|refusal| refusal.map_or("granted", |code| code.name()));
    Ok(Prediction::answer(names.join(" ")))
}

hostile::on_cue!(misbehave);
