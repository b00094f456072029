//! Values in the text form: their names, types, lanes and attributes.

use regscope_ir::{Access, Mask, Scalar, Shape, Target, Type, Value, ValueId, byte_span};
use rustc_hash::FxHashMap;

use super::constraints::{Written, class_name};
use super::lanes::Lanes;
use crate::{Cursor, Diagnostic, Token};

/// A value and its lanes as written, before its type is sure to be known.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub name: Token<'a>,
    pub lanes: Option<Lanes<'a>>,
    pub constraints: Written<'a>,
}

#[derive(Default)]
pub(super) struct Values<'a> {
    numbers: FxHashMap<&'a str, u32>,
    /// The line that gave each value its type.
    typed_on: Vec<Option<u32>>,
    /// Each `fixed(…)`, kept until the target and the types are known.
    fixed: Vec<(ValueId, Token<'a>)>,
    /// Each `class(…)`, kept until the target is known.
    classes: Vec<(ValueId, Token<'a>)>,
    pub list: Vec<Value>,
}

pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

fn value_name<'a>(line: &mut Cursor<'a>) -> Result<Token<'a>, Diagnostic> {
    let name = line.rest().strip_prefix('%').unwrap_or("");
    match name.find(|letter| !is_name_letter(letter)).unwrap_or(name.len()) {
        0 => Err(line.unexpected("a value such as `%x`")),
        length => Ok(line.take(1 + length)),
    }
}

impl<'a> Mention<'a> {
    pub fn read(line: &mut Cursor<'a>) -> Result<Self, Diagnostic> {
        Ok(Self { name: value_name(line)?, lanes: Lanes::read(line)?, constraints: Written::default() })
    }
}

impl<'a> Values<'a> {
    /// Reads a result, or what follows `value`.
    pub fn declare(&mut self, line: &mut Cursor<'a>) -> Result<Mention<'a>, Diagnostic> {
        let mut mention = Mention::read(line)?;
        let name = &mention.name.text[1..];
        let id = ValueId(*self.numbers.entry(name).or_insert_with(|| {
            self.list.push(Value::new(name.into(), Type::WORD));
            self.typed_on.push(None);
            self.list.len() as u32 - 1
        }));
        let value = &mut self.list[id.index()];
        if line.eat(":") {
            let word = line.word("a type")?;
            let ty = parse_type(word)?;
            match self.typed_on[id.index()].replace(word.line) {
                Some(earlier) if ty != value.ty => {
                    return Err(word.error(format!("%{name} was given the type {} on line {earlier}", value.ty)));
                }
                _ => value.ty = ty,
            }
            if mention.lanes.is_none() {
                mention.lanes = Lanes::read(line)?;
            }
        }
        loop {
            if line.eat("nospill") || line.eat("no_spill") {
                value.no_spill = true;
            } else if line.eat("fixed") {
                let register = bracketed(line, |line| Ok(line.take_while(|c| is_name_letter(c) || c == '.')))?;
                self.fixed.push((id, register));
            } else if line.eat("cost") {
                value.spill_cost = bracketed(line, |line| line.number("a spill cost"))?.min(i32::MAX as u32);
            } else if line.eat("class") {
                self.classes.push((id, bracketed(line, class_name)?));
            } else if line.eat("shape") {
                value.shape = Some(bracketed(line, parse_shape)?);
            } else if !mention.constraints.eat(line)? {
                return Ok(mention);
            }
        }
    }

    pub fn fix_registers(&mut self, target: &Target) -> Result<(), Diagnostic> {
        for &(id, name) in &self.classes {
            // A program keeps running when it is tried on a target without the class.
            self.list[id.index()].class = target.class_named(name.text);
        }
        for &(id, register) in &self.fixed {
            let expected = || register.unexpected(&format!("a register of `{}`", target.name));
            let place = target.parse_place(register.text).ok_or_else(expected)?;
            let value = &mut self.list[id.index()];
            if value.fixed.replace(place).is_some_and(|earlier| earlier != place) {
                return Err(register.error(format!("%{} is already fixed to another register", value.name)));
            }
        }
        Ok(())
    }

    pub fn access(&self, Mention { name, lanes, .. }: Mention) -> Result<Access, Diagnostic> {
        let never = || name.error(format!("{} is never assigned; write `undef` for an undefined value", name.text));
        let id = ValueId(*self.numbers.get(&name.text[1..]).ok_or_else(never)?);
        let ty = self.list[id.index()].ty;
        let Some(lanes) = lanes else { return Ok(Access::whole(id, ty)) };
        Ok(Access::new(id, ty, lanes.of(name.text, ty)?))
    }
}

pub(super) fn bracketed<'a, Inner>(
    line: &mut Cursor<'a>,
    read: impl FnOnce(&mut Cursor<'a>) -> Result<Inner, Diagnostic>,
) -> Result<Inner, Diagnostic> {
    line.expect("(")?;
    let inner = read(line)?;
    line.expect(")")?;
    Ok(inner)
}

fn parse_shape(line: &mut Cursor) -> Result<Shape, Diagnostic> {
    let start = line.peek();
    let align = line.number("an alignment")?;
    line.expect(",")?;
    let bound = line.number("a bound")?;
    line.expect(",")?;
    let shape = Shape { align, bound, len: line.number("a length")? };
    if shape.is_valid() { Ok(shape) } else { Err(start.error(SHAPE_RULE)) }
}

pub(super) const SHAPE_RULE: &str =
    "alignment and bound must be powers of two up to 16, and neither alignment nor length may exceed the bound";

/// A read may go past the length that a shape declares, as Mesa's do. A write there would land on another value.
pub(super) fn check_write(value: &Value, mask: Mask) -> Result<(), String> {
    match value.shape {
        Some(_) if value.ty.is_wide() => Err(format!("%{} has more than 16 bytes, so it takes no `shape`", value.name)),
        Some(Shape { len, .. }) if byte_span(mask).end > len => {
            Err(format!("this writes past the {len} bytes that %{} is declared to have", value.name))
        }
        _ => Ok(()),
    }
}

fn parse_type(word: Token) -> Result<Type, Diagnostic> {
    let text = word.text.to_ascii_lowercase();
    let (scalar, lanes) = text.split_once("vec").or(text.split_once('x')).unwrap_or((&text, "1"));
    let scalar = match scalar {
        "bool" | "b" | "b1" | "i1" => Some(Scalar::Bool),
        "" | "i" | "u" | "f" | "float" | "int" | "uint" => Some(Scalar::B32),
        "h" | "half" => Some(Scalar::B16),
        "d" | "double" => Some(Scalar::B64),
        _ => match scalar.strip_prefix(['f', 'i', 'u', 's', 'b']) {
            Some("8") => Some(Scalar::B8),
            Some("16") => Some(Scalar::B16),
            Some("32") => Some(Scalar::B32),
            Some("64") => Some(Scalar::B64),
            _ => None,
        },
    };
    let Some((scalar, lanes @ 1..)) = scalar.zip(lanes.parse::<u16>().ok()) else {
        return Err(word.unexpected("a type such as bool, i8, f16, f32, f64, vec3, f16vec2 or f32x8"));
    };
    let (bytes, most) = (Type { scalar, lanes: 1 }.bytes() * u32::from(lanes), Type::MAX_BYTES);
    if bytes > most {
        return Err(word.error(format!("a value holds at most {most} bytes and this type has {bytes}; split it")));
    }
    Ok(Type { scalar, lanes: lanes as u8 })
}
