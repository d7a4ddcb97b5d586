//! Noticing a server that silently cuts a prompt to fit its context, as Ollama does.

use crate::Unavailable;
use crate::chat::Chat;
use crate::recording::{Reply, RequestKey};

/// No server has a smaller context, so a lower count is a placeholder or leaves out a cached part.
const SMALLEST_CONTEXT: u64 = 1_024;

/// Fewer than any tokenizer makes of the messages: most of a token for each word of four characters
/// or more, and a quarter of one for each character of a script that has no spaces.
pub(crate) fn least_tokens(chat: &Chat) -> u64 {
    let of_word = |word: &str| {
        word.chars().count().min(4).max(word.chars().filter(|&c| c >= '\u{2e80}').count())
    };
    let words = chat.body.messages.iter().flat_map(|message| message.content.split_whitespace());
    words.map(of_word).sum::<usize>() as u64 * 9 / 40
}

pub(crate) fn is_cut(request_key: &RequestKey<'_>, reply: &Reply) -> bool {
    let too_few = SMALLEST_CONTEXT..request_key.least_prompt_tokens;
    reply.tokens.is_some_and(|tokens| too_few.contains(&tokens.prompt))
}

pub(crate) fn check(request_key: &RequestKey<'_>, reply: &Reply) -> Result<(), Unavailable> {
    let RequestKey { model, least_prompt_tokens, .. } = request_key;
    match reply.tokens {
        Some(tokens) if is_cut(request_key, reply) => Err(Unavailable::new(format!(
            "the server of model {model:?} cut the prompt: it counted {} tokens of at least \
             {least_prompt_tokens}; give it a longer context, as with Ollama's \
             OLLAMA_CONTEXT_LENGTH, or if it only counts too few, set `may_undercount = true` for \
             the model in --models",
            tokens.prompt
        ))),
        _ => Ok(()),
    }
}
