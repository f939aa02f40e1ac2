//! What stands in the brackets of `#[kernel(…)]`.

use crate::tokens::{
    Error, Result, code, expressions, fragment, group, inside, is, items, joined, stream,
};
use proc_macro::{Delimiter, Ident, TokenStream, TokenTree};

const LIMITS: [&str; 4] = ["max_threads", "min_blocks", "max_registers", "cluster"];

pub struct Instance {
    pub name: Ident,
    pub arguments: Vec<TokenStream>,
}

#[derive(Default)]
pub struct Settings {
    /// The expression for each of `LIMITS`.
    limits: [Option<TokenStream>; LIMITS.len()],
    pub instances: Vec<Instance>,
}

impl Settings {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let mut settings = Self::default();
        for item in expressions(tokens) {
            let (key, rest) = (&item[0], &item[1..]);
            if let Some(index) = LIMITS.iter().position(|name| is(key, name)) {
                if settings.limits[index].replace(limit(key, rest)?).is_some() {
                    return Err(Error::at(key.span(), format!("`{key}` is given twice")));
                }
            } else if let [list] = rest
                && let Some(list) = inside(list, Delimiter::Parenthesis)
                && is(key, "instances")
            {
                for item in items(&list) {
                    settings.instances.push(instance(item)?);
                }
            } else {
                let limits = LIMITS.map(|name| format!("`{name} = N`")).join(", ");
                let message = format!("expected {limits} or `instances(name = <Type>)`");
                return Err(Error::at(key.span(), message));
            }
        }
        Ok(settings)
    }

    /// A list of `name = expression,`, for those that are given.
    pub fn limits(&self) -> TokenStream {
        let pair = |(name, value): (&str, &Option<TokenStream>)| {
            Some(joined([code(name), code("="), value.clone()?, code(",")]))
        };
        LIMITS
            .into_iter()
            .zip(&self.limits)
            .filter_map(pair)
            .collect()
    }
}

/// Reads `= value`. The sizes of a cluster become an array of three.
fn limit(key: &TokenTree, rest: &[TokenTree]) -> Result<TokenStream> {
    let value = match rest {
        [equals, value @ ..] if is(equals, "=") && !value.is_empty() => value,
        _ => return Err(Error::at(key.span(), format!("expected `{key} = N`"))),
    };
    if !is(key, "cluster") {
        return Ok(expression(value));
    }
    let mut sizes = expressions(stream(value));
    if let [only] = &sizes[..]
        && let [TokenTree::Group(tuple)] = &only[..]
        && tuple.delimiter() == Delimiter::Parenthesis
    {
        sizes = expressions(tuple.stream());
    }
    let mut sizes: Vec<_> = sizes.iter().map(|size| expression(size)).collect();
    if !(1..=3).contains(&sizes.len()) {
        return Err(Error::at(key.span(), "a cluster has one to three sizes"));
    }
    sizes.resize(3, code("1"));
    let sizes = sizes.into_iter().map(|size| joined([size, code(",")]));
    Ok(group(Delimiter::Bracket, sizes.collect()))
}

/// rustc ignores the invisible brackets that a procedural macro hands back, and
/// would read `$n * 2` as `16 + 16 * 2`.
fn expression(tokens: &[TokenTree]) -> TokenStream {
    let visible = |token: &TokenTree| match fragment(token) {
        Some(inner) if inner.clone().into_iter().count() > 1 => {
            group(Delimiter::Parenthesis, inner)
        }
        _ => token.clone().into(),
    };
    tokens.iter().map(visible).collect()
}

fn instance(item: &[TokenTree]) -> Result<Instance> {
    match item {
        [TokenTree::Ident(name), equals, open, arguments @ .., close]
            if is(equals, "=") && is(open, "<") && is(close, ">") =>
        {
            Ok(Instance {
                name: name.clone(),
                arguments: items(arguments).into_iter().map(stream).collect(),
            })
        }
        _ => Err(Error::at(
            item[0].span(),
            "expected a name and generic arguments, as in `sum_f32 = <f32, 4>`",
        )),
    }
}
