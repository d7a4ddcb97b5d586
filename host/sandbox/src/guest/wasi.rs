//! WASI 0.2 without a world behind it.
//!
//! wasmtime-wasi supplies every interface, with no folder, socket or variable granted. Those that
//! would reach real time or entropy are replaced, and those that an audit reports are counted.

use wasmtime::StoreContextMut;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::filesystem::{WasiFilesystem, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::sockets::ip_name_lookup::ResolveAddressStream;
use wasmtime_wasi::p2::bindings::sockets::network::{ErrorCode, Network};
use wasmtime_wasi::p2::bindings::{clocks, filesystem, random, sockets, sync};
use wasmtime_wasi::sockets::{WasiSockets, WasiSocketsCtxView, WasiSocketsView};

use super::store_data::StoreData;
use crate::limits::MAX_TRANSFER_BYTES;

/// Under the version that wasmtime-wasi gives it.
const NAME_LOOKUP: &str = "wasi:sockets/ip-name-lookup@0.2.12";

pub(super) fn add_to_linker(linker: &mut Linker<StoreData>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker.allow_shadowing(true);

    clocks::wall_clock::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    clocks::monotonic_clock::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    sync::io::poll::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    random::random::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    random::insecure::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;
    random::insecure_seed::add_to_linker::<_, HasSelf<_>>(linker, StoreData::billed)?;

    filesystem::preopens::add_to_linker::<_, WasiFilesystem>(linker, |state: &mut StoreData| {
        state.attempts.files += 1;
        state.filesystem()
    })?;
    sockets::tcp_create_socket::add_to_linker::<_, WasiSockets>(linker, counted_sockets)?;
    sync::sockets::udp_create_socket::add_to_linker::<_, WasiSockets>(linker, counted_sockets)?;
    linker.instance(NAME_LOOKUP)?.func_wrap("resolve-addresses", refuse_name)?;

    linker.allow_shadowing(false);
    Ok(())
}

fn counted_sockets(state: &mut StoreData) -> WasiSocketsCtxView<'_> {
    state.attempts.sockets += 1;
    state.sockets()
}

type Resolved = Result<Resource<ResolveAddressStream>, ErrorCode>;

fn refuse_name(
    mut store: StoreContextMut<'_, StoreData>,
    (_, name): (Resource<Network>, String),
) -> wasmtime::Result<(Resolved,)> {
    let state = store.data_mut().billed();
    state.attempts.sockets += 1;
    state.bill_bytes(name.len() as u64);
    Ok((Err(ErrorCode::PermanentResolverFailure),))
}

impl random::random::Host for StoreData {
    fn get_random_bytes(&mut self, length: u64) -> wasmtime::Result<Vec<u8>> {
        if length > MAX_TRANSFER_BYTES as u64 {
            wasmtime::bail!("asked for {length} random bytes; the limit is {MAX_TRANSFER_BYTES}");
        }
        self.attempts.random += 1;
        self.bill_bytes(length);
        let mut bytes = vec![0; length as usize];
        self.random.fill(&mut bytes);
        Ok(bytes)
    }

    fn get_random_u64(&mut self) -> wasmtime::Result<u64> {
        self.attempts.random += 1;
        let mut bytes = [0; 8];
        self.random.fill(&mut bytes);
        Ok(u64::from_le_bytes(bytes))
    }
}

impl random::insecure::Host for StoreData {
    fn get_insecure_random_bytes(&mut self, length: u64) -> wasmtime::Result<Vec<u8>> {
        random::random::Host::get_random_bytes(self, length)
    }

    fn get_insecure_random_u64(&mut self) -> wasmtime::Result<u64> {
        random::random::Host::get_random_u64(self)
    }
}

impl random::insecure_seed::Host for StoreData {
    fn insecure_seed(&mut self) -> wasmtime::Result<(u64, u64)> {
        let mut draw = || random::random::Host::get_random_u64(self);
        Ok((draw()?, draw()?))
    }
}
