//! The JSON form: a block as it stands after copy propagation, with its meta instructions.

use regscope_schedule::{Block, Flaw, Graph, Id, Instr, Kind, Operation, ShaderStage};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{KNOWN_OPERATIONS, Label, NamedBlock};
use crate::{Diagnostic, Document, limits};

#[derive(Deserialize)]
struct JsonBlock {
    shader: Option<String>,
    #[serde(default)]
    half_outputs: bool,
    instrs: Vec<JsonInstr>,
    inputs: Option<Vec<Option<u32>>>,
    outputs: Vec<u32>,
}

#[derive(Deserialize)]
struct JsonInstr {
    op: String,
    cat: Option<i32>,
    #[serde(default)]
    srcs: Vec<Value>,
    #[serde(default)]
    half: bool,
    #[serde(default)]
    writes_p0: bool,
    comp: Option<u32>,
    offset: Option<i32>,
    wrmask: Option<u32>,
}

pub(super) fn read(document: &Document) -> Result<NamedBlock, Diagnostic> {
    let json: JsonBlock = document.json()?;
    let refuse = |path: String, message: String| Diagnostic::new(message).at_line(document.first_line).at_path(path);
    let at_instr = |index: usize, field: &str, message: String| {
        refuse(format!("instrs[{index}]{field}"), message).at_line(line_of(document, index))
    };
    let count = json.instrs.len();
    limits::INSTRUCTIONS.check(count).map_err(|why| refuse("instrs".into(), why.message))?;
    let stage = match json.shader.map(|shader| shader.to_ascii_lowercase()).as_deref() {
        None | Some("vertex") => ShaderStage::Vertex,
        Some("fragment") => ShaderStage::Fragment,
        Some(other) => return Err(refuse("shader".into(), format!("expected vertex or fragment, found `{other}`"))),
    };
    let mut block = Block { stage, half_outputs: json.half_outputs, ..Block::default() };
    let mut labels = Vec::with_capacity(count);
    for (index, instr) in json.instrs.into_iter().enumerate() {
        let (instr, label) =
            convert(instr, index, count).map_err(|(field, message)| at_instr(index, &field, message))?;
        block.instrs.push(instr);
        labels.push(label);
    }
    let id = |list: &str, (place, id): (usize, u32)| {
        if (id as usize) < count {
            Ok(Id(id))
        } else {
            Err(refuse(format!("{list}[{place}]"), no_such_instr(id.into(), count)))
        }
    };
    block.outputs =
        json.outputs.into_iter().enumerate().map(|output| id("outputs", output)).collect::<Result<_, _>>()?;
    let inputs: Vec<u32> = (0..count as u32).filter(|&index| block[Id(index)].kind == Kind::Input).collect();
    let mut has_slot = vec![false; count];
    for (slot, input) in
        json.inputs.unwrap_or_else(|| inputs.iter().copied().map(Some).collect()).into_iter().enumerate()
    {
        let input = input.map(|input| id("inputs", (slot, input))).transpose()?;
        input.iter().for_each(|input| has_slot[input.index()] = true);
        block.inputs.push(input);
    }
    let graph = Graph::new(&block).map_err(|invalid| {
        let subject = if invalid.flaw == Flaw::NotAnInput { "it" } else { &labels[invalid.instr.index()].operation };
        at_instr(invalid.instr.index(), "", format!("{subject} {}", invalid.flaw))
    })?;
    if let Some(&input) = inputs.iter().find(|&&input| !has_slot[input as usize] && graph.depth[Id(input)].is_some()) {
        return Err(at_instr(input as usize, "", "this input is read, but `inputs` gives it no slot".into()));
    }
    Ok(NamedBlock::new(block, graph, labels))
}

fn no_such_instr(id: u64, count: usize) -> String {
    format!("instruction {id} is undefined; `instrs` holds {count}, numbered from 0")
}

/// An error is a field and a message.
fn convert(json: JsonInstr, index: usize, count: usize) -> Result<(Instr, Label), (String, String)> {
    let refuse = |field: &str, message: String| (format!(".{field}"), message);
    let name = json.op.to_ascii_lowercase();
    let operation =
        Operation::named(&name).ok_or_else(|| refuse("op", format!("expected {KNOWN_OPERATIONS}; found `{name}`")))?;
    if let Some(category) = json.cat.filter(|&category| category != i32::from(operation.category)) {
        return Err(refuse("cat", format!("{name} is in category {}, not {category}", operation.category)));
    }
    let kind = match (operation.kind, json.comp) {
        (Kind::Deref { .. }, _) => Kind::Deref { offset: json.offset.unwrap_or(0) },
        (Kind::Fanout { .. }, Some(component @ 0..4)) => Kind::Fanout { component: component as u8 },
        (Kind::Fanout { .. }, _) => return Err(refuse("comp", "expected a component from 0 to 3".into())),
        (kind, _) => kind,
    };
    let mut label = Label { name: format!("%{index}"), operation: name, ..Label::default() };
    let mut instr = Instr {
        half: json.half,
        writes_predicate: json.writes_p0,
        ..Instr::new(kind, Vec::with_capacity(json.srcs.len()))
    };
    if kind == Kind::Texture {
        let mask = Some(json.wrmask.unwrap_or(15)).filter(|mask| (1..16).contains(mask));
        instr.mask = mask.ok_or_else(|| refuse("wrmask", "expected a mask from 1 to 15".into()))? as u16;
    }
    for (position, source) in json.srcs.iter().enumerate() {
        let refuse = |message| refuse(&format!("srcs[{position}]"), message);
        let literal = source.as_str().and_then(|text| {
            let is_constant = text
                .strip_prefix(['c', 'C'])
                .is_some_and(|rest| rest.starts_with(|digit: char| digit.is_ascii_digit()));
            if is_constant { Some(text) } else { text.strip_prefix('#').filter(|number| !number.is_empty()) }
        });
        match (source.as_u64(), literal) {
            (Some(id), _) if id >= count as u64 => return Err(refuse(no_such_instr(id, count))),
            (Some(_), _) => {}
            (None, Some(literal)) => label.literals.push(literal.into()),
            (None, None) => {
                return Err(refuse(
                    r##"expected an instruction's id, a constant such as "c5" or an immediate such as "#2""##.into(),
                ));
            }
        }
        instr.sources.push(source.as_u64().map(|id| Id(id as u32)));
    }
    Ok((instr, label))
}

/// The line on which an instruction begins. It takes a second parse, so it is found only for an error.
fn line_of(document: &Document, index: usize) -> u32 {
    #[derive(Deserialize)]
    struct Places<'a> {
        #[serde(borrow)]
        instrs: Vec<&'a RawValue>,
    }
    let start = document
        .json::<Places>()
        .map_or(0, |places| places.instrs[index].get().as_ptr().addr() - document.text.as_ptr().addr());
    document.first_line + document.text[..start].matches('\n').count() as u32
}
