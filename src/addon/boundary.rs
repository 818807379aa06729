//! Converts between JavaScript and Rust. [`argument`] turns a JavaScript value into a Rust type, and [`call`]
//! turns an error or a panic into a JavaScript exception.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once, PoisonError};

use base::config;
use base::error::{Code, Error, Result};
use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, JsValue, Object};
use napi::{Env, Unknown, ValueType};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The deepest nesting of an argument. It is far above any real one, and stops an object that contains
/// itself.
const MAX_NESTING: usize = 16;

/// Where and why the latest panic happened. The default hook would print it into the host's output.
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Runs `body`, and throws its error or its panic as a JavaScript error.
pub fn call<T>(env: Env, body: impl FnOnce() -> Result<T>) -> napi::Result<T> {
    static SET_UP: Once = Once::new();
    let last_panic = || LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    SET_UP.call_once(|| {
        panic::set_hook(Box::new(move |info| *last_panic() = info.to_string()));
        base::log::start();
        base::disk::set_source_hash(env!("SOURCE_HASH"));
    });
    let result = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        Err(Error::new(
            Code::Internal,
            "probity-impact",
            last_panic().replace('\n', " "),
            "Please report this bug",
        ))
    });
    result.or_else(|error| Err(to_javascript(env, &error)?))
}

fn to_javascript(env: Env, error: &Error) -> napi::Result<napi::Error> {
    let mut thrown = env.create_error(napi::Error::from_reason(error.to_string()))?;
    thrown.set_named_property("code", env.to_js_value(&error.code)?)?;
    thrown.set_named_property("input", error.input.as_str())?;
    thrown.set_named_property("remedy", error.remedy.as_str())?;
    Ok(thrown.to_unknown().into())
}

/// Converts a JavaScript argument to `T`. `name` identifies the argument in an error.
pub fn argument<T: DeserializeOwned>(value: Option<Unknown>, name: &str) -> Result<T> {
    let json = value.map_or(Ok(Value::Null), |value| to_json(value, 0));
    let json =
        json.map_err(|error| Error::new(Code::InvalidArgument, name, &error.reason, "Pass plain data"))?;
    config::parse(json, name, Code::InvalidArgument)
}

/// Unlike napi's own conversion, this takes `Infinity` and refuses a cycle before the stack overflows.
fn to_json(value: Unknown, nesting: usize) -> napi::Result<Value> {
    let refuse = |problem: String| Err(napi::Error::from_reason(problem));
    match value.get_type()? {
        ValueType::Undefined | ValueType::Null => Ok(Value::Null),
        ValueType::Boolean => bool::from_unknown(value).map(Value::from),
        ValueType::String => String::from_unknown(value).map(Value::from),
        ValueType::Number => match f64::from_unknown(value)? {
            number if number.is_nan() => refuse("NaN is not a valid number".into()),
            #[expect(clippy::cast_possible_truncation, reason = "whole, and saturates")]
            number if number.fract() == 0.0 || number.is_infinite() => Ok((number as i64).into()),
            number => Ok(number.into()),
        },
        ValueType::Object if nesting == MAX_NESTING => {
            refuse(format!("it nests more than {MAX_NESTING} deep"))
        }
        ValueType::Object if value.is_array()? => {
            Vec::from_unknown(value)?.into_iter().map(|item| to_json(item, nesting + 1)).collect()
        }
        ValueType::Object => {
            let object = Object::from_unknown(value)?;
            let mut members = serde_json::Map::new();
            for key in Object::keys(&object)? {
                let member = to_json(object.get_named_property(&key)?, nesting + 1)?;
                members.extend((!member.is_null()).then_some((key, member)));
            }
            Ok(members.into())
        }
        other => refuse(format!("a {} is not a valid value", other.to_string().to_lowercase())),
    }
}
