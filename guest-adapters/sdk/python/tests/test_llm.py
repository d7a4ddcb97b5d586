import pytest

from longarc import llm
from longarc.testing import scripted_model


def test_a_prompt_and_its_settings_reach_the_script():
    seen = []
    with scripted_model(chat=lambda request: seen.append(request) or "Porto"):
        assert llm.chat("Where?", system="Be brief.", json=True, max_tokens=5).text == "Porto"
    messages = [llm.Message("system", "Be brief."), llm.Message("user", "Where?")]
    assert seen == [llm.ChatRequest(messages, json=True, max_tokens=5)]


def test_a_batch_keeps_its_order_and_returns_errors_that_chat_raises():
    def echo(request):
        if request.messages[0].content == "rude":
            raise llm.RefusedError
        return request.messages[0].content

    with scripted_model(chat=echo):
        one, refused, two = llm.chat_all(["one", "rude", "two"])
        with pytest.raises(llm.RefusedError, match="the model refused"):
            llm.chat([{"role": "user", "content": "rude"}])
    assert (one.text, type(refused), two.text) == ("one", llm.RefusedError, "two")


def test_a_script_grants_only_its_own_model_and_only_while_it_lasts():
    with scripted_model(embed=lambda request: [[len(request.purpose)] for _ in request.texts]):
        assert llm.embed(iter(["a", "b"])) == [[8], [8]]
        assert llm.embed_query("a") == [5]
        with pytest.raises(llm.NotGrantedError, match="--model"):
            llm.chat("Hello")
    with pytest.raises(llm.NotGrantedError, match="--embedder"):
        llm.embed(["a"])


def test_one_text_is_not_embedded_letter_by_letter():
    with pytest.raises(TypeError, match=r"\[text\]"):
        llm.embed("text")
