//! The head of a kernel's function. rustc has parsed it already.

use crate::tokens::{
    Error, IntoTree, Result, code, find, flat, inside, is, items, joined, stream, take,
    take_attributes,
};
use proc_macro::{Delimiter, Ident, Span, TokenStream, TokenTree};

pub struct Signature {
    pub visibility: TokenStream,
    pub is_unsafe: bool,
    pub name: Ident,
    /// A list, without their bounds: a kernel cannot ask for a longer life
    /// than the launch.
    pub lifetimes: TokenStream,
    pub generics: Vec<Generic>,
    pub parameters: Vec<Parameter>,
}

/// A parameter of a type, or of a constant.
pub struct Generic {
    name: TokenStream,
    type_of_constant: Option<TokenStream>,
}

pub struct Parameter {
    pub name: Ident,
    pub declared: TokenStream,
    pub kind: Kind,
}

/// Which check a parameter's type must pass. A trait could not choose, since
/// references are `Copy` too. A type in disguise is refused as a value.
#[derive(Clone, Copy)]
pub enum Kind {
    Value,
    Reference,
    Output,
    /// A `&TensorMap`, which a launch passes by value.
    Map,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::Reference => "reference",
            Self::Output => "output",
            Self::Map => "map",
        }
    }
}

impl Generic {
    pub fn name(&self) -> TokenStream {
        self.name.clone()
    }

    /// An item of the same kind, by which `name` stands for `value`.
    pub fn alias(&self, name: TokenStream, value: TokenStream) -> TokenStream {
        let head = match &self.type_of_constant {
            Some(declared) => joined([code("const"), name, code(":"), declared.clone()]),
            None => joined([code("type"), name]),
        };
        joined([head, code("="), value, code(";")])
    }
}

impl Signature {
    pub fn parse(function: TokenStream) -> Result<Self> {
        let tokens = flat(function);
        let mut rest = &tokens[..];
        take_attributes(&mut rest);
        let start = rest;
        if take(&mut rest, "pub") && inside(&rest[0], Delimiter::Parenthesis).is_some() {
            rest = &rest[1..];
        }
        let visibility = stream(&start[..start.len() - rest.len()]);
        let is_unsafe = take(&mut rest, "unsafe");
        let (true, Some(TokenTree::Ident(name))) = (take(&mut rest, "fn"), rest.first()) else {
            return Err(Error::at(
                rest[0].span(),
                "`#[kernel]` takes a plain `fn` or `unsafe fn`",
            ));
        };
        rest = &rest[1..];

        let mut signature = Self {
            visibility,
            is_unsafe,
            name: name.clone(),
            lifetimes: TokenStream::new(),
            generics: Vec::new(),
            parameters: Vec::new(),
        };
        if take(&mut rest, "<") {
            let end = find(rest, ">").expect("generics end");
            for item in items(&rest[..end]) {
                signature.add_generic(item);
            }
            rest = &rest[end + 1..];
        }
        let list = inside(&rest[0], Delimiter::Parenthesis).expect("a function has parameters");
        for (index, item) in items(&list).into_iter().enumerate() {
            signature.parameters.push(parameter(index, item)?);
        }
        if let Some(arrow) = rest.get(1).filter(|token| is(token, "-")) {
            return Err(Error::at(
                arrow.span(),
                "a kernel returns nothing; write its results to an `Out`",
            ));
        }
        Ok(signature)
    }

    fn add_generic(&mut self, mut item: &[TokenTree]) {
        take_attributes(&mut item);
        if is(&item[0], "'") {
            return self.lifetimes.extend([stream(&item[..2]), code(",")]);
        }
        let is_constant = take(&mut item, "const");
        self.generics.push(Generic {
            name: item[0].clone().into_tree(),
            type_of_constant: is_constant.then(|| stream(&item[2..])),
        });
    }
}

fn parameter(index: usize, mut item: &[TokenTree]) -> Result<Parameter> {
    let attributes = take_attributes(&mut item);
    if let Some(condition) = attributes.iter().find(|name| is(name, "cfg")) {
        return Err(Error::at(
            condition.span(),
            "a kernel's parameter cannot have a `cfg`; put it on the kernel, or on an alias of the type",
        ));
    }
    let colon = find(item, ":").unwrap_or(item.len());
    let (mut pattern, declared) = (&item[..colon], item.get(colon + 1..).unwrap_or_default());
    if let Some(receiver) = pattern.last().filter(|token| is(token, "self")) {
        return Err(Error::at(receiver.span(), "a method cannot be a kernel"));
    }
    take(&mut pattern, "mut");
    let name = match pattern {
        [token @ TokenTree::Ident(name)] if !is(token, "_") => name.clone(),
        _ => Ident::new(&format!("parameter{index}"), Span::mixed_site()),
    };
    Ok(Parameter {
        name,
        declared: stream(declared),
        kind: kind(declared)?,
    })
}

fn kind(declared: &[TokenTree]) -> Result<Kind> {
    let refuse = |token: &TokenTree, message: &str| Err(Error::at(token.span(), message));
    if let Some(forever) = declared.iter().find(|token| is(token, "static")) {
        return refuse(forever, "a kernel's parameter lives only for the launch");
    }
    let mut rest = declared;
    let is_function = |word| is(&rest[0], word);
    if ["fn", "for", "unsafe", "extern", "impl"]
        .into_iter()
        .any(is_function)
    {
        return refuse(
            &rest[0],
            "a GPU cannot call the host's code; make the kernel generic, and name its `instances`",
        );
    }
    if take(&mut rest, "&") {
        if take(&mut rest, "'") {
            rest = &rest[1..];
        }
        if is(&rest[0], "mut") {
            return refuse(
                &rest[0],
                "every thread would get this `&mut`; \
                 take an `Out`, which gives each its own elements, or atomics",
            );
        }
        let is_map = rest.last().is_some_and(|last| is(last, "TensorMap"))
            && !["&", "*"].iter().any(|sign| is(&rest[0], sign));
        return Ok(if is_map { Kind::Map } else { Kind::Reference });
    }
    let path = &rest[..find(rest, "<").unwrap_or(0)];
    let is_output = |last| {
        ["Out", "OutRows", "OutGrid"]
            .iter()
            .any(|name| is(last, name))
    };
    Ok(match path.last() {
        Some(last) if is_output(last) && !is(&path[0], "*") => Kind::Output,
        _ => Kind::Value,
    })
}
