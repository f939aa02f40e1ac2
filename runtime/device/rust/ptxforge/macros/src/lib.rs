//! Reads a `#[kernel]`, and hands its pieces to `ptxforge::__kernel!`, which
//! knows what the GPU and the host each need of them.
//!
//! ptxcc builds this crate with rustc alone, offline, so it cannot use `syn`.

mod settings;
mod signature;
mod tokens;

use proc_macro::{Delimiter, Literal, TokenStream};
use settings::{Instance, Settings};
use signature::{Generic, Kind, Parameter, Signature};
use tokens::{Error, IntoTree, Result, code, group, joined};

#[proc_macro_attribute]
pub fn kernel(settings: TokenStream, function: TokenStream) -> TokenStream {
    // The function stays even after an error, so that an editor still sees it.
    let added = entries(settings, function.clone()).unwrap_or_else(Error::into_tokens);
    joined([function, added])
}

fn entries(settings: TokenStream, function: TokenStream) -> Result<TokenStream> {
    let signature = Signature::parse(function)?;
    let mut settings = Settings::parse(settings)?;
    if settings.instances.is_empty() {
        if !signature.generics.is_empty() {
            let name = &signature.name;
            return Err(Error::at(
                name.span(),
                format!(
                    "a generic kernel must name its instances, \
                     as in `#[kernel(instances({name}_f32 = <f32>))]`"
                ),
            ));
        }
        settings.instances.push(Instance {
            name: signature.name.clone(),
            arguments: Vec::new(),
        });
    }
    let each = |instance| entry(&signature, &settings, instance);
    settings.instances.iter().map(each).collect()
}

fn entry(signature: &Signature, settings: &Settings, instance: &Instance) -> Result<TokenStream> {
    let name = instance.name.to_string();
    let name = name.trim_start_matches("r#");
    if !name.is_ascii() {
        return Err(Error::at(
            instance.name.span(),
            "PTX takes only ASCII in the name of a kernel",
        ));
    }
    let (wanted, given) = (signature.generics.len(), instance.arguments.len());
    if wanted != given {
        return Err(Error::at(
            instance.name.span(),
            format!(
                "`{name}` gives {given} generic arguments, but `{}` takes {wanted}",
                signature.name
            ),
        ));
    }

    let generics = signature.generics.iter().zip(&instance.arguments);
    let aliases = generics.enumerate().map(|(index, (generic, value))| {
        let argument = code(&format!("__PTXFORGE{index}"));
        joined([
            generic.alias(argument.clone(), value.clone()),
            generic.alias(generic.name(), argument),
        ])
    });
    let names = signature.generics.iter().map(Generic::name);
    let parameters = signature
        .parameters
        .iter()
        .enumerate()
        .map(|(index, parameter)| {
            let declared = match parameter.kind {
                Kind::Map => tensor_map(parameter, &signature.parameters[..index]),
                _ => parameter.declared.clone(),
            };
            joined([
                code(parameter.kind.word()),
                parameter.name.clone().into_tree(),
                code(":"),
                declared,
                code(","),
            ])
        });
    let lists = [
        signature.visibility.clone(),
        code(if signature.is_unsafe { "unsafe" } else { "" }),
        joined([
            instance.name.clone().into_tree(),
            signature.name.clone().into_tree(),
            Literal::string(name).into_tree(),
            // An entry that starts with a word from here has the attribute's line.
            code("extern"),
        ]),
        signature.lifetimes.clone(),
        aliases.collect(),
        names.map(|name| joined([name, code(",")])).collect(),
        settings.limits(),
        parameters.collect(),
    ];
    let lists = lists.map(|list| group(Delimiter::Bracket, list));
    Ok(joined([
        code("::ptxforge::__kernel!"),
        group(Delimiter::Brace, joined(lists)),
    ]))
}

/// The type that carries a tensor map. It holds the number of its parameter in the
/// entry, which lacks those that have no size.
fn tensor_map(map: &Parameter, before: &[Parameter]) -> TokenStream {
    let count = |parameter: &Parameter| match parameter.kind {
        Kind::Value => joined([
            code("::ptxforge::__private::has_size::<"),
            parameter.declared.clone(),
            code(">(),"),
        ]),
        _ => code("true,"),
    };
    let sized = joined([
        code("&"),
        group(Delimiter::Bracket, before.iter().map(count).collect()),
    ]);
    let number = joined([
        code("::ptxforge::__private::count"),
        group(Delimiter::Parenthesis, sized),
    ]);
    joined([
        code("::ptxforge::__private::MapParameter<"),
        map.declared.clone(),
        code(","),
        group(Delimiter::Brace, number),
        code(">"),
    ])
}
