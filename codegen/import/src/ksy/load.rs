//! Reading a `.ksy` file and those that it imports, and declaring their types and enums.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::attribute::{Scope, doc, identifier, number};
use super::wrap;
use super::yaml::{self, Node};
use crate::expr::{Expr, TypeId};
use crate::model::{Endian, Enum, File, Model, Order, Ty, Type, Variant};
use crate::problem::{Place, Result};

const MAX_FILE_SIZE: u64 = 2 << 20;
const MAX_FILES: usize = 64;
/// For the types of a format, and for the members of a type.
const MAX_ITEMS: usize = 4096;

const TYPE_KEYS: &str = "meta doc doc-ref params seq instances types enums to-string";
const META_KEYS: &str = "id title application file-extension xref tags license ks-version ks-debug \
    ks-opaque-types imports encoding endian bit-endian";

struct Loader<'a> {
    folders: &'a [PathBuf],
    model: Model,
    /// The YAML of each type.
    nodes: Vec<Node>,
    read: Vec<PathBuf>,
    /// The files whose imports are being read.
    open: Vec<PathBuf>,
    /// The instances that have neither `value` nor `pos`.
    unplaced: Vec<(TypeId, usize)>,
    /// Each import of a file that is being read: the importing file, the imported one, and the place.
    cycles: Vec<(usize, usize, Place)>,
}

/// The format, and the files that it came from.
pub(crate) fn load(path: &Path, folders: &[PathBuf]) -> Result<(Model, Vec<PathBuf>)> {
    let mut loader = Loader {
        folders,
        model: Model::default(),
        nodes: Vec::new(),
        read: Vec::new(),
        open: Vec::new(),
        unplaced: Vec::new(),
        cycles: Vec::new(),
    };
    loader.file(path, &Place::start_of(path))?;
    for id in 0..loader.nodes.len() {
        loader.define(id)?;
    }
    loader.check_unplaced()?;
    loader.check_cycles()?;
    wrap::wrap_fields(&mut loader.model);
    Ok((loader.model, loader.read))
}

impl Loader<'_> {
    fn file(&mut self, path: &Path, named_at: &Place) -> Result<()> {
        let unreadable =
            |error| named_at.problem(format_args!("cannot read {}: {error}", path.display()));
        let identity = fs::canonicalize(path).map_err(unreadable)?;
        let index = |file: &PathBuf| self.read.iter().position(|other| other == file);
        if let Some(imported) = index(&identity) {
            let importer = self
                .open
                .last()
                .and_then(index)
                .filter(|_| self.open.contains(&identity));
            self.cycles
                .extend(importer.map(|importer| (importer, imported, named_at.clone())));
            return Ok(());
        }
        if self.read.len() == MAX_FILES {
            return Err(named_at.problem(format_args!("more than {MAX_FILES} files")));
        }
        let start = Place::start_of(path);
        let mut bytes = Vec::new();
        fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        if bytes.len() as u64 > MAX_FILE_SIZE {
            return Err(start.problem("the file is larger than 2 MiB"));
        }
        let text = String::from_utf8(bytes)
            .map_err(|error| start.problem(format_args!("the file is not UTF-8: {error}")))?;
        let node = yaml::parse(&start, &text)?;
        let meta = node.require("meta")?;
        let line = |key| {
            meta.get(key)
                .map(|node| node.text().map(str::to_owned))
                .transpose()
        };
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
        let lines = lines.filter(|line| !matches!(line.trim_end(), "" | "---"));
        let notice = lines.map_while(|line| line.strip_prefix('#'));
        let top = self.declare(identifier(meta.require("id")?)?, &node, None)?;
        self.model.files.push(File {
            top,
            title: line("title")?,
            license: line("license")?,
            notice: notice.map(|line| line.trim().to_owned()).collect(),
        });
        self.read.push(identity.clone());
        self.open.push(identity);
        for import in meta.list_of("imports")? {
            self.file(&self.find(path, import)?, &import.place)?;
        }
        self.open.pop();
        Ok(())
    }

    /// Formats may hold each other, as IPv4 does a packet in a tunnel. Any other cycle of imports is a mistake.
    fn check_cycles(&self) -> Result<()> {
        let model = &self.model;
        for (importer, imported, place) in &self.cycles {
            let (importer, imported) = (model.files[*importer].top, model.files[*imported].top);
            let types = model.types.iter().filter(|ty| ty.top == importer);
            let taken = types
                .clone()
                .flat_map(|ty| &ty.params)
                .filter_map(|(_, ty)| {
                    if let Ty::Struct(id) = ty {
                        Some(*id)
                    } else {
                        None
                    }
                });
            let mut held = types
                .flat_map(|ty| &ty.fields)
                .flat_map(|field| field.kind.users())
                .chain(taken);
            if importer == imported || !held.any(|ty| model[ty].top == imported) {
                let name = &model[imported].name;
                return Err(place.problem(format_args!("the imports form a cycle through `{name}`, and nothing here has a type of that file")));
            }
        }
        Ok(())
    }

    fn check_unplaced(&self) -> Result<()> {
        let mut fields = self
            .unplaced
            .iter()
            .map(|&(ty, index)| &self.model[ty].fields[index]);
        match fields.find(|field| !self.model.takes_no_bytes(field)) {
            Some(field) => Err(field
                .place
                .problem("an instance with no `pos` reads wherever the stream happens to be")),
            None => Ok(()),
        }
    }

    fn find(&self, importer: &Path, import: &Node) -> Result<PathBuf> {
        let name = format!("{}.ksy", import.text()?);
        let Some(absolute) = name.strip_prefix('/') else {
            return Ok(importer.with_file_name("").join(name));
        };
        let main = self
            .read
            .first()
            .into_iter()
            .flat_map(|main| main.ancestors().skip(1));
        let folders = self.folders.iter().map(PathBuf::as_path).chain(main);
        let mut candidates = folders.map(|folder| folder.join(absolute));
        candidates.find(|path| path.exists()).ok_or_else(|| {
            let message =
                format!("cannot find {absolute}; give its folder to `bytespec import -I`");
            import.place.problem(message)
        })
    }

    fn declare(&mut self, name: String, node: &Node, outer: Option<TypeId>) -> Result<TypeId> {
        node.check_keys(TYPE_KEYS)?;
        if let Some(meta) = node.get("meta") {
            meta.check_keys(META_KEYS)?;
        }
        let id = self.model.types.len();
        let members = node.list_of("seq")?.len()
            + node.entries_of("instances")?.len()
            + node.list_of("params")?.len();
        if (id + self.model.enums.len()).max(members) > MAX_ITEMS {
            let message = format!("more than {MAX_ITEMS} types, or members of one type");
            return Err(node.place.problem(message));
        }
        self.nodes.push(node.clone());
        self.model.types.push(Type {
            name,
            place: node.place.clone(),
            doc: doc(node)?,
            outer,
            top: outer.map_or(id, |outer| self.model[outer].top),
            types: BTreeMap::new(),
            enums: BTreeMap::new(),
            endian: Endian::Unknown,
            params: Vec::new(),
            fields: Vec::new(),
            values: Vec::new(),
            is_wrapper: false,
        });
        for (key, values) in node.entries_of("enums")? {
            let (name, index) = (identifier(key)?, self.model.enums.len());
            self.model.types[id].enums.insert(name.clone(), index);
            self.model.enums.push(Enum {
                name,
                place: key.place.clone(),
                owner: id,
                variants: values
                    .entries()?
                    .iter()
                    .map(variant)
                    .collect::<Result<_>>()?,
            });
        }
        for (key, inner) in node.entries_of("types")? {
            let name = identifier(key)?;
            let inner = self.declare(name.clone(), inner, Some(id))?;
            self.model.types[id].types.insert(name, inner);
        }
        Ok(id)
    }

    /// The nearest value of a key of `meta`, with the type that has it.
    fn setting(&self, id: TypeId, key: &str) -> Option<(TypeId, &Node)> {
        let own = |id: TypeId| Some((id, self.nodes[id].get("meta")?.get(key)?));
        self.model.scopes(id).find_map(own)
    }

    fn define(&mut self, id: TypeId) -> Result<()> {
        let node = &self.nodes[id];
        let bit_order = self.setting(id, "bit-endian").map(|(_, node)| order(node));
        let endian = self.setting(id, "endian");
        let scope = Scope {
            model: &self.model,
            id,
            encoding: self.setting(id, "encoding").map(|(_, node)| node),
            bit_order: bit_order.unwrap_or(Ok(Order::Big))?,
            has_endian: endian.is_some(),
        };
        let endian = match endian {
            None => Endian::Unknown,
            Some((_, node)) if !node.is_map() => Endian::Fixed(order(node)?),
            Some((owner, node)) if owner == id => chosen_endian(&scope, node)?,
            Some(_) => Endian::Inherited,
        };
        let (mut seen, mut unplaced) = (HashSet::new(), Vec::new());
        let mut check_new = |name: &str, node: &Node| match seen.insert(name.to_owned()) {
            true => Ok(()),
            false => Err(node
                .place
                .problem(format_args!("`{name}` is declared twice"))),
        };
        let (mut params, mut fields, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for node in node.list_of("params")? {
            let name = identifier(node.require("id")?)?;
            check_new(&name, node)?;
            params.push((name, scope.param(node)?));
        }
        for (index, node) in node.list_of("seq")?.iter().enumerate() {
            let name = node
                .get("id")
                .map_or(Ok(format!("unnamed{index}")), identifier)?;
            check_new(&name, node)?;
            if let Some(key) = node.get("pos").or(node.get("io")) {
                return Err(key.place.problem("only an instance has `pos` and `io`"));
            }
            fields.push(scope.field(&name, &node.place, node)?);
        }
        for (key, node) in node.entries_of("instances")? {
            let name = identifier(key)?;
            check_new(&name, key)?;
            if node.get("value").is_some() {
                values.push(scope.value(name, &key.place, node)?);
            } else {
                let mut field = scope.field(&name, &key.place, node)?;
                if field.pos.is_none() {
                    unplaced.push((id, fields.len()));
                    field.pos = Some(Expr::Int(0));
                }
                fields.push(field);
            }
        }
        self.unplaced.extend(unplaced);
        let ty = &mut self.model.types[id];
        (ty.endian, ty.params, ty.fields, ty.values) = (endian, params, fields, values);
        Ok(())
    }
}

fn order(node: &Node) -> Result<Order> {
    match node.text()? {
        "le" => Ok(Order::Little),
        "be" => Ok(Order::Big),
        _ => Err(node.place.problem("expected `le` or `be`")),
    }
}

fn chosen_endian(scope: &Scope<'_>, node: &Node) -> Result<Endian> {
    let tag = scope.expr(node.require("switch-on")?)?;
    let (mut cases, mut default) = (Vec::new(), None);
    for (key, value) in node.require("cases")?.entries()? {
        match scope.expr(key)? {
            case if case.is_name("_") => default = Some((Expr::Bool(true), order(value)?)),
            case => cases.push((tag.clone().binary("==", case), order(value)?)),
        }
    }
    cases.extend(default);
    if !(1..=64).contains(&cases.len()) {
        return Err(node.place.problem("a byte order needs 1 to 64 cases"));
    }
    Ok(Endian::Chosen(cases))
}

fn variant((key, node): &(Node, Node)) -> Result<Variant> {
    let name = if node.is_map() {
        node.require("id")?
    } else {
        node
    };
    Ok(Variant {
        name: identifier(name)?,
        value: number(key)?,
        is_hex: key.text()?.contains("0x"),
        doc: doc(node)?,
    })
}
