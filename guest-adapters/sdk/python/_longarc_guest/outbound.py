"""From the SDK's types to the generated ones."""

from wit_world.imports import types as wit

from _longarc_guest import values
from longarc import PermittedAction

_ACTIONS = {action: wit.PermittedAction[action.name] for action in PermittedAction}


def prediction(given: object) -> wit.Prediction:
    checked = values.prediction(given)
    return wit.Prediction(
        checked.answer,
        _ACTIONS[checked.action_taken],
        checked.abstained,
        checked.cited_event_ids,
        [wit.Passage(passage.text, list(passage.event_ids)) for passage in checked.context],
        list(checked.extras.items()),
    )
