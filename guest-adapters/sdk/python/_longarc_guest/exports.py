"""The functions that the host calls. componentize-py makes an object for each, so state is here."""

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import types as wit

from _longarc_guest import collector, environment, failure, inbound, libraries, outbound
from _longarc_guest.options import Constructor, OptionError
from longarc import BaseAdapter

constructor: Constructor[BaseAdapter]
_adapter: BaseAdapter


class Lifecycle(exports.Lifecycle):
    def configure(self, options: list[tuple[str, str]]) -> None:
        global _adapter
        environment.restore()
        libraries.seed()
        try:
            _adapter = constructor(options)  # noqa: F821 (startup sets it)
        except OptionError as error:
            raise Err(str(error)) from None
        except BaseException as error:
            raise Err(failure.describe(error)) from None

    def consolidate(self) -> None:
        try:
            _adapter.consolidate()
        except BaseException as error:
            raise Err(failure.describe(error)) from None


class Memory(exports.Memory):
    def ingest_event(self, event: wit.Event) -> None:
        try:
            _adapter.ingest_event(inbound.event(event))
            collector.after_event()
        except BaseException as error:
            raise Err(failure.describe(error)) from None

    def predict(self, query: wit.Query) -> wit.Prediction:
        try:
            return outbound.prediction(_adapter.predict(inbound.query(query)))
        except BaseException as error:
            raise Err(failure.describe(error)) from None
