//! Taking tokens apart, putting them together, and errors at them.

use proc_macro::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};

pub struct Error(Span, String);
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self(span, message.into())
    }

    pub fn into_tokens(self) -> TokenStream {
        let message = group(Delimiter::Brace, Literal::string(&self.1).into_tree());
        let placed = |mut token: TokenTree| {
            token.set_span(self.0);
            token
        };
        let call = joined([code("compile_error!"), message]);
        call.into_iter().map(placed).collect()
    }
}

pub trait IntoTree: Into<TokenTree> {
    fn into_tree(self) -> TokenStream {
        self.into().into()
    }
}
impl<T: Into<TokenTree>> IntoTree for T {}

pub fn code(text: &str) -> TokenStream {
    text.parse().expect("our own text is tokens")
}

pub fn group(delimiter: Delimiter, tokens: TokenStream) -> TokenStream {
    Group::new(delimiter, tokens).into_tree()
}

pub fn joined(pieces: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    pieces.into_iter().collect()
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// The tokens, without the invisible brackets that `macro_rules!` puts around
/// a fragment.
pub fn flat(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flat(group.stream()),
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}

/// Whether `token` is the word or the mark `text`.
pub fn is(token: &TokenTree, text: &str) -> bool {
    matches!(token, TokenTree::Ident(_) | TokenTree::Punct(_)) && token.to_string() == text
}

/// What the brackets hold, if `token` is such brackets.
pub fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(flat(group.stream())),
        _ => None,
    }
}

/// Takes `text` off the front of `tokens`, if it is there.
pub fn take(tokens: &mut &[TokenTree], text: &str) -> bool {
    let found = tokens.first().is_some_and(|first| is(first, text));
    *tokens = &tokens[usize::from(found)..];
    found
}

pub fn skip_attributes(tokens: &mut &[TokenTree]) {
    while take(tokens, "#") {
        tokens.split_off_first();
    }
}

/// Where `mark` first stands alone outside angle brackets, which rustc does
/// not pair up for a macro. Half of a `::` or a `->` does not count.
pub fn find(tokens: &[TokenTree], mark: &str) -> Option<usize> {
    let pair = |at: usize, first: &str, second: &str| match &tokens[at..] {
        [left @ TokenTree::Punct(joint), right, ..] => {
            joint.spacing() == Spacing::Joint && is(left, first) && is(right, second)
        }
        _ => false,
    };
    let (mut at, mut depth) = (0, 0);
    while let Some(token) = tokens.get(at) {
        if pair(at, ":", ":") || pair(at, "-", ">") {
            at += 1;
        } else if depth == 0 && is(token, mark) {
            return Some(at);
        } else {
            depth += i32::from(is(token, "<")) - i32::from(is(token, ">"));
        }
        at += 1;
    }
    None
}

/// The items of a list with commas. None is empty.
pub fn items(mut tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut items = Vec::new();
    while !tokens.is_empty() {
        let (item, rest) = tokens.split_at(find(tokens, ",").unwrap_or(tokens.len()));
        items.extend((!item.is_empty()).then_some(item));
        tokens = rest.get(1..).unwrap_or_default();
    }
    items
}
