//! The paths that a Rust file mentions. It is read as tokens, so those inside macros count too.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub type Path = Vec<String>;

#[derive(Default)]
pub struct Mentions {
    /// Each name that a `use` brings in, with its path. A glob is named `*`.
    pub imports: Vec<(String, Path)>,
    /// Those of `use`s that are not `pub`, and all others of two or more names.
    pub used: Vec<Path>,
}

impl Mentions {
    pub fn of(text: &str) -> Self {
        let mut mentions = Self::default();
        mentions.scan(text.parse().expect("the file is Rust"), 0);
        mentions
    }

    /// `depth` counts the inline modules around the tokens, which each take one `super`.
    fn scan(&mut self, stream: TokenStream, depth: usize) {
        let tokens = Vec::from_iter(stream);
        let is_word = |back: Option<usize>, word: &str| {
            back.is_some_and(|at| matches!(&tokens[at], TokenTree::Ident(it) if it == word))
        };
        let mut at = 0;
        while at < tokens.len() {
            let (before, earlier) = (at.checked_sub(1), at.checked_sub(2));
            match &tokens[at] {
                TokenTree::Group(_) if is_word(before, "pub") => {}
                TokenTree::Group(group) => {
                    self.scan(group.stream(), depth + usize::from(is_word(earlier, "mod")));
                }
                TokenTree::Ident(word) if word == "use" => {
                    let end = (at..tokens.len()).find(|&it| is_mark(tokens.get(it), ';'));
                    let (end, known) = (end.unwrap_or(tokens.len()), self.imports.len());
                    self.import(&tokens[at + 1..end], Vec::new(), depth);
                    if !is_word(before, "pub") && !is_word(earlier, "pub") {
                        self.used.extend(self.imports[known..].iter().map(|it| it.1.clone()));
                    }
                    at = end;
                }
                TokenTree::Ident(first) => {
                    let mut path = vec![first.to_string()];
                    while is_mark(tokens.get(at + 1), ':')
                        && is_mark(tokens.get(at + 2), ':')
                        && let Some(TokenTree::Ident(next)) = tokens.get(at + 3)
                    {
                        path.push(next.to_string());
                        at += 3;
                    }
                    self.used.extend((path.len() > 1).then(|| from_file(path, depth)));
                }
                _ => {}
            }
            at += 1;
        }
    }

    fn import(&mut self, tree: &[TokenTree], mut path: Path, depth: usize) {
        let mut words = tree.iter();
        while let Some(token) = words.next() {
            match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    let inner = Vec::from_iter(group.stream());
                    let branches = inner.split(|it| is_mark(Some(it), ','));
                    for branch in branches.filter(|branch| !branch.is_empty()) {
                        self.import(branch, path.clone(), depth);
                    }
                    return;
                }
                TokenTree::Ident(word) if word == "as" => {
                    let alias = words.next().map(TokenTree::to_string).unwrap_or_default();
                    return self.imports.push((alias, from_file(path, depth)));
                }
                TokenTree::Ident(word) if word == "self" && !path.is_empty() => {}
                _ if is_mark(Some(token), ':') => {}
                _ => path.push(token.to_string()),
            }
        }
        self.imports.push((path.last().cloned().unwrap_or_default(), from_file(path, depth)));
    }
}

fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == mark)
}

/// A path in an inline module, as the file itself would write it.
fn from_file(mut path: Path, depth: usize) -> Path {
    let inner = path.iter().take(depth).take_while(|name| *name == "super").count();
    path.drain(..inner);
    path
}
