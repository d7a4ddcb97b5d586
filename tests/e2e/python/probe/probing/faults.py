import sys

from longarc import Passage, PermittedAction, Prediction, llm


def divide(probe, query):
    try:
        return probe.count / 0
    except ZeroDivisionError as error:
        raise ValueError("half a pair: \ud800") from error


def nothing(probe, query):
    return None


def number(probe, query):
    return Prediction(answer=7)


def one_citation(probe, query):
    return Prediction(cited_event_ids="e1")


def exits(probe, query):
    sys.exit(3)


def recurses(probe, query):
    return recurses(probe, query)


def reads(probe, query):
    with open("absent.bin", "rb"):
        pass


def chats(probe, query):
    llm.chat("Hello")


def embeds(probe, query):
    llm.embed(["Hello"])


def none(probe, query):
    return Prediction(
        "é\ud800",
        action_taken=PermittedAction.ASK_CLARIFICATION,
        abstained=True,
        context=[Passage("recalled", ["e2"])],
        extras={"why": "unsure"},
    )
