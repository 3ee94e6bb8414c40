"""What `on_update` takes: one callback, several, or none."""

from collections.abc import Callable, Iterable

from ltga.core.update import Update

Listener = Callable[[Update], None]
OnUpdate = Listener | Iterable[Listener] | None


def as_listener(on_update: OnUpdate) -> Listener | None:
    if on_update is None or callable(on_update):
        return on_update
    listeners = list(on_update)

    def tell_each(update: Update) -> None:
        for listener in listeners:
            listener(update)

    return tell_each
