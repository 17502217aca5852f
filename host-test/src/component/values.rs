//! Between the JSON of [`crate::wire`] and wasmtime's dynamic values, led by the component's types.

use anyhow::{Context, Result, bail};
use serde_json::{Value, from_value, json};
use wasmtime::component::{Type, Val};

pub fn lower(mut value: Value, ty: &Type) -> Result<Val> {
    Ok(match ty {
        Type::Bool => Val::Bool(from_value(value)?),
        Type::U8 => Val::U8(from_value(value)?),
        Type::U16 => Val::U16(from_value(value)?),
        Type::U32 => Val::U32(from_value(value)?),
        Type::U64 => Val::U64(from_value(value)?),
        Type::String => Val::String(from_value(value)?),
        Type::Enum(_) => Val::Enum(from_value(value)?),
        Type::Option(_) if value.is_null() => Val::Option(None),
        Type::Option(option) => Val::Option(Some(lower(value, &option.ty())?.into())),
        Type::List(list) => {
            let (items, ty): (Vec<Value>, _) = (from_value(value)?, list.ty());
            Val::List(items.into_iter().map(|item| lower(item, &ty)).collect::<Result<_>>()?)
        }
        Type::Record(record) => {
            let mut fields = Vec::new();
            for field in record.fields() {
                let value =
                    value.get_mut(field.name).with_context(|| format!("no field `{}`", field.name))?;
                fields.push((field.name.to_owned(), lower(value.take(), &field.ty)?));
            }
            Val::Record(fields)
        }
        Type::Variant(variant) => {
            let tag: String = from_value(value.get("tag").context("expected a variant")?.clone())?;
            let case =
                variant.cases().find(|case| case.name == tag).with_context(|| format!("no case `{tag}`"))?;
            let payload = case.ty.map(|ty| lower(value["val"].take(), &ty)).transpose()?;
            Val::Variant(tag, payload.map(Box::new))
        }
        other => bail!("Baton's interface has no {other:?}"),
    })
}

pub fn lift(value: Val) -> Result<Value> {
    Ok(match value {
        Val::Bool(flag) => flag.into(),
        Val::U32(number) => number.into(),
        Val::U64(number) => number.into(),
        Val::String(text) | Val::Enum(text) => text.into(),
        Val::Option(None) => Value::Null,
        Val::Option(Some(inner)) => lift(*inner)?,
        Val::List(items) => items.into_iter().map(lift).collect::<Result<_>>()?,
        Val::Record(fields) => {
            fields.into_iter().map(|(name, value)| Ok((name, lift(value)?))).collect::<Result<_>>()?
        }
        Val::Variant(tag, None) => json!({ "tag": tag }),
        Val::Variant(tag, Some(payload)) => json!({ "tag": tag, "val": lift(*payload)? }),
        other => bail!("a step of Baton's interface holds no {other:?}"),
    })
}
