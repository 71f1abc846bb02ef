//! The derive macros of `emberline-counters`, whose first page describes their attributes.

mod field;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::{ItemStruct, parse_macro_input};

use self::field::{CounterField, Kind};

/// Lists the fields that are marked `#[counter]` or `#[gauge]`, each with its names and its help.
#[proc_macro_derive(CounterSet, attributes(counter, gauge))]
pub fn derive_counter_set(input: TokenStream) -> TokenStream {
    let item = parse_macro_input!(input as ItemStruct);
    let fields = match CounterField::all_of(&item) {
        Ok(fields) => fields,
        Err(error) => return error.into_compile_error().into(),
    };
    let name = &item.ident;
    let counters = fields.iter().map(counter_expression);
    let implementation = quote! {
        impl emberline_counters::CounterSet for #name {
            const COUNTERS: &'static [emberline_counters::Counter<Self>] = &[#(#counters),*];
        }
    };
    implementation.into()
}

/// For a struct whose fields are all counters, implements `+` field by field, and a method `totals`, which returns
/// the struct with every gauge at zero.
#[proc_macro_derive(Accumulate, attributes(counter, gauge))]
pub fn derive_accumulate(input: TokenStream) -> TokenStream {
    let item = parse_macro_input!(input as ItemStruct);
    let fields = match CounterField::all_of(&item) {
        Ok(fields) => fields,
        Err(error) => return error.into_compile_error().into(),
    };
    let name = &item.ident;
    let all = fields.iter().map(|field| &field.name);
    let gauges = fields.iter().filter(|field| field.kind == Kind::Gauge).map(|field| &field.name);
    let implementation = quote! {
        impl std::ops::Add for #name {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self { #(#all: self.#all + other.#all),* }
            }
        }

        impl #name {
            /// The running totals alone, with every gauge at zero.
            pub(crate) fn totals(self) -> Self {
                Self { #(#gauges: Default::default(),)* ..self }
            }
        }
    };
    implementation.into()
}

/// The expression of a field's `Counter`.
fn counter_expression(field: &CounterField) -> impl ToTokens {
    let CounterField { name, value_type, help, .. } = field;
    let key = option_expression(field.key.as_deref());
    let metric = option_expression(field.metric.as_deref());
    let kind = match field.kind {
        Kind::Counter => quote!(Counter),
        Kind::Gauge => quote!(Gauge),
    };
    quote! {
        emberline_counters::Counter {
            declaration: emberline_counters::Declaration {
                key: #key,
                metric: #metric,
                kind: emberline_counters::Kind::#kind,
                json_type: <#value_type as emberline_counters::Value>::JSON_TYPE,
                help: #help,
            },
            read: |set| emberline_counters::Value::to_f64(set.#name),
        }
    }
}

fn option_expression(text: Option<&str>) -> impl ToTokens {
    match text {
        Some(text) => quote!(Some(#text)),
        None => quote!(None),
    }
}
