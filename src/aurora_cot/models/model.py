"""The one way in which the steps reach a language model."""

import threading
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models import embedded, names, routes
from aurora_cot.models.coalescing import Coalescer
from aurora_cot.models.connection import Connection
from aurora_cot.models.faults import Fault
from aurora_cot.models.messages import Reply, Request
from aurora_cot.models.options import ModelOptions
from aurora_cot.models.quirks import Kind
from aurora_cot.runtime import progress
from aurora_cot.runtime.concurrency import in_thread

_MOST_CONFIGURATIONS = 32


class Model:
    """A model's name or any LangChain chat model. Threads and event loops may share it."""

    name: str
    identity: str
    """The same in every process, different for another model or server, and free of keys."""
    is_embedded: bool
    weights: str | None = None
    """The embedded model's weights, known once it has started."""
    slots: int | None = None
    """How many replies the embedded model writes at once, known once it has started."""

    def __init__(
        self,
        model: Runnable[Any, Any] | str | None,
        options: ModelOptions = ModelOptions(),  # noqa: B008 (it is frozen)
    ) -> None:
        self._model = "local" if model is None else model
        self._options = options
        self._announce = model is None
        self._lock = threading.Lock()
        self._connections: dict[str, list[Connection]] = {}
        self._coalescer = Coalescer()
        self.is_embedded = isinstance(self._model, str) and embedded.is_local(self._model)
        self._shares = (
            self.is_embedded if options.share_requests is None else options.share_requests
        )
        self.name, server = _describe(self._model, options)
        self.identity = self.name
        if not self.is_embedded or options.extra_body:
            self.identity = routes.identity(self.name, server, dict(options.extra_body or {}))

    async def start(self) -> None:
        """Do any download and start-up now, so that no step's time includes it."""
        for connection in await self._connect({}):
            await connection.transport.ready()

    async def check(self) -> None:
        """Raise now for a missing key or package. The embedded model needs neither, and waits."""
        if not self.is_embedded:
            await self.start()

    async def learn_weights(self) -> None:
        """Start the embedded model if that is needed to know `weights`."""
        if self.is_embedded and self.weights is None:
            await self._connect({})

    async def ask(self, request: Request, config: RunnableConfig) -> Reply:
        """Raises ModelError if no call can succeed, else PromptTooLong or CallFailed."""
        connections = await self._connect(config)

        async def send(n: int) -> list[Reply]:
            return await self._first_to_reply(connections, request, n, config)

        # A stream can show only one of a request's choices.
        if not (self._shares and request.sample_group) or request.streams:
            return (await send(1))[0]
        # Samples that leave out part of a long prompt keep their group's id.
        key = request.sample_group.group, *(message.text for message in request.messages)
        capabilities = connections[0].capabilities
        return await self._coalescer.share(
            key, request.sample_group.size, send, worthwhile=lambda: capabilities.most_choices > 1
        )

    async def _first_to_reply(
        self, connections: list[Connection], request: Request, n: int, config: RunnableConfig
    ) -> list[Reply]:
        for connection in connections:
            try:
                return await connection.ask(request, n, config)
            except Fault as fault:
                failure = fault.explain(self._label(connection.route))
                if connection.route.embedded and fault.kind is Kind.UNREACHABLE:
                    self._connections.clear()
                    failure = ModelError("The embedded model stopped; ask again to restart it.")
                if not isinstance(fault.error, connection.route.falls_back_on):
                    break
        # Raised apart from the provider's error, which may quote the key.
        raise failure

    def _label(self, route: routes.Route) -> str:
        name, server = routes.describe(route.model)
        name = self._model if isinstance(self._model, str) else name
        return f"{name} at {server}" if server and not route.embedded else name

    async def _connect(self, config: RunnableConfig) -> list[Connection]:
        key = "" if isinstance(self._model, str) else repr(routes.choices(self._model, config))
        return self._connections.get(key) or await in_thread(lambda: self._open(key, config))

    def _open(self, key: str, config: RunnableConfig) -> list[Connection]:
        with self._lock:
            if opened := self._connections.get(key):
                return opened
            if self._announce:
                self._announce = False
                progress.notice("No model was named, so the embedded one (local) is used.")
            if isinstance(self._model, str):
                found = [names.load(self._model, self._options)]
                if server := found[0].embedded:
                    self.weights, self.slots = server.weights, server.slots
            else:
                found = routes.unwrap(routes.Route(self._model), config)
            if len(self._connections) == _MOST_CONFIGURATIONS:
                del self._connections[next(iter(self._connections))]
            self._connections[key] = opened = [Connection(each, self._options) for each in found]
            return opened


def _describe(model: object, options: ModelOptions) -> tuple[str, str]:
    if isinstance(model, str):
        names.check(model, options)
        return model, routes.address(names.base_url(model, options) or "")
    if not isinstance(model, Runnable):
        raise InputError(
            f"The model must be a name or a LangChain chat model, not {type(model).__name__}."
        )
    if options.base_url or options.api_key:
        raise InputError("base_url and api_key go with a model's name; set them on a model object.")
    return routes.describe(model)
