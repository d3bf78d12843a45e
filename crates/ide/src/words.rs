//! Finds the word or the forms at a place in a text.

use std::ops::Range;

use turmeric_syntax::{Form, Token, TokenKind};

/// The index of the token that the cursor is in or just after.
pub(crate) fn token_before(tokens: &[Token], offset: usize) -> Option<usize> {
    let index = tokens.partition_point(|token| (token.start as usize) < offset).checked_sub(1)?;
    (offset <= tokens[index].end as usize).then_some(index)
}

/// The symbol that the cursor is in, or touches at either end.
pub(crate) fn symbol_at(tokens: &[Token], offset: usize) -> Option<Token> {
    let nearby = [token_before(tokens, offset + 1), token_before(tokens, offset)];
    nearby
        .into_iter()
        .flatten()
        .map(|index| tokens[index])
        .find(|token| token.kind == TokenKind::Symbol && offset <= token.end as usize)
}

/// The forms around an offset, outermost first.
pub(crate) fn forms_around(forms: &[Form], offset: usize) -> Vec<&Form> {
    let holds =
        |form: &&Form| (form.span.start as usize..=form.span.end as usize).contains(&offset);
    std::iter::successors(forms.iter().rfind(holds), |form| form.children().iter().rfind(holds))
        .collect()
}

/// Where `name` stands in a word such as `enemy.position.x`, `math/lerp` or `:speed`.
///
/// `skip` passes over that many earlier segments of the same name.
pub(crate) fn segment(word: &str, name: &str, skip: usize) -> Option<Range<usize>> {
    let is_edge = |c: Option<char>| c.is_none_or(|c| matches!(c, '.' | '/' | ':'));
    // The engine's names answer to both spellings.
    let (word, name) = (word.replace('_', "-"), name.replace('_', "-"));
    (word.match_indices(&name).map(|(start, _)| start..start + name.len()))
        .filter(|at| {
            is_edge(word[..at.start].chars().next_back()) && is_edge(word[at.end..].chars().next())
        })
        .nth(skip)
}
