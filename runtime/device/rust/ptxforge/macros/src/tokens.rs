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

/// What `token` holds, if it is the invisible brackets that `macro_rules!` puts
/// around a fragment.
pub fn fragment(token: &TokenTree) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => Some(group.stream()),
        _ => None,
    }
}

/// The tokens, without the brackets of fragments.
pub fn flat(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| fragment(&token).map_or_else(|| vec![token], flat);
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

/// Takes the attributes off the front of `tokens`, and gives the first word of each.
pub fn take_attributes(tokens: &mut &[TokenTree]) -> Vec<TokenTree> {
    let mut names = Vec::new();
    while take(tokens, "#") {
        let brackets = tokens.split_off_first();
        let words = brackets.and_then(|brackets| inside(brackets, Delimiter::Bracket));
        names.extend(words.into_iter().flatten().next());
    }
    names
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

/// The same for expressions, in which a `<` after an operand is no bracket. A
/// fragment stays whole, unless it is all of an item.
pub fn expressions(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut items = vec![Vec::new()];
    let mut depth = 0;
    for token in tokens {
        let item: &mut Vec<TokenTree> = items.last_mut().expect("it starts with one");
        let before = item.last();
        if depth == 0 && is(&token, ",") {
            items.push(Vec::new());
            continue;
        } else if is(&token, "<") {
            let opens = |before: &TokenTree| match before {
                TokenTree::Punct(mark) => *mark != '<' || mark.spacing() == Spacing::Alone,
                _ => false,
            };
            depth += usize::from(depth > 0 || before.is_none_or(opens));
        } else if is(&token, ">") && !before.is_some_and(|before| is(before, "-")) {
            depth = depth.saturating_sub(1);
        }
        item.push(token);
    }
    let open = |item: Vec<TokenTree>| match &item[..] {
        [] => Vec::new(),
        [only] => fragment(only).map_or_else(|| vec![item], expressions),
        _ => vec![item],
    };
    items.into_iter().flat_map(open).collect()
}
