//! Values that outlive a call. The ops for graphs declare no effects, since only their tokens say
//! when they run.

use foldir_ir::{
    ANY, Access, AnyAttribute, AnyType, Attribute, AttributeSlot, Effects, Flag, Memory, Op,
    Optional, Scope, Str, SymbolName, Text, Type, Verified, attribute_kind, directive, ensure, op,
};

use super::{ML_PROGRAM, TOKEN, Token};
use crate::common::checks::global_of;

attribute_kind! {
    /// `@name`, or `@module::@name`.
    pub SymbolPath: &'a [Text] {
        summary: "a reference to a symbol",
        read: |attribute| match attribute {
            Attribute::Symbol(name) => Some(std::slice::from_ref(name)),
            Attribute::NestedSymbol(path) => Some(path),
            _ => None,
        },
        write: |path| match path {
            [name] => Attribute::Symbol(name.clone()),
            _ => Attribute::NestedSymbol(path.into()),
        },
    }
}

op! {
    /// Declares a value that all functions share.
    Global = "ml_program.global" in ML_PROGRAM {
        attributes: (
            sym_name: SymbolName,
            declared as "type": AnyType,
            is_mutable: Flag,
            value: Optional<AnyAttribute>,
            sym_visibility: Optional<Str>,
        ),
        traits: SYMBOL,
        format: "custom<Visibility>($sym_visibility) (`mutable` $is_mutable^)? $sym_name
                 (`` `(` $value^ `)`)? `:` $declared attr-dict",
        verify: |op: Global| {
            ensure!(op.is_mutable() || op.value().is_some(), "is not mutable, so it needs a value");
            Ok(())
        },
    }
}

op! {
    /// The value that a global has now.
    GlobalLoad = "ml_program.global_load" in ML_PROGRAM {
        attributes: (global: SymbolPath),
        results: (result: ANY),
        format: "$global `:` type($result) attr-dict",
        name_result: name_after_global,
        interfaces: [Effects: loads],
        verify_in_scope: verify_load,
    }
}

op! {
    /// The value of a global that is not mutable.
    GlobalLoadConst = "ml_program.global_load_const" in ML_PROGRAM {
        attributes: (global: SymbolPath),
        results: (result: ANY),
        traits: PURE,
        format: "$global `:` type($result) attr-dict",
        name_result: name_after_global,
        verify_in_scope: |op: Op, scope| {
            ensure!(is_mutable(op, op.ty(), scope)? != Some(true), "cannot load a mutable global");
            Ok(())
        },
    }
}

op! {
    /// The value that a global has once the tokens are ready.
    GlobalLoadGraph = "ml_program.global_load_graph" in ML_PROGRAM {
        operands: (after: [TOKEN]),
        attributes: (global: SymbolPath),
        results: (result: ANY, token: TOKEN),
        format: "$global custom<Ordering>($after, type($after), type($token))
                 `:` type($result) attr-dict",
        verify_in_scope: verify_load,
    }
}

op! {
    /// Gives a mutable global a value.
    GlobalStore = "ml_program.global_store" in ML_PROGRAM {
        operands: (value: ANY),
        attributes: (global: SymbolPath),
        format: "$global `=` $value `:` type($value) attr-dict",
        interfaces: [Effects: stores],
        verify_in_scope: verify_store,
    }
}

op! {
    /// Gives a mutable global a value once the tokens are ready.
    GlobalStoreGraph = "ml_program.global_store_graph" in ML_PROGRAM {
        operands: (value: ANY, after: [TOKEN]),
        attributes: (global: SymbolPath),
        results: (token: TOKEN),
        format: "$global `=` $value custom<Ordering>($after, type($after), type($token))
                 `:` type($value) attr-dict",
        verify_in_scope: verify_store,
    }
}

directive! {
    /// `public`, `private` or `nested`, which is always written.
    pub(super) Visibility(visibility: Attribute) {
        parse: |parser, _, visibility| {
            let word = ["public", "private", "nested"].into_iter().find(|word| parser.eat(word));
            let word = word.ok_or_else(|| parser.expected("'public', 'private' or 'nested'"))?;
            *visibility = Some(Attribute::string(word));
            Ok(())
        },
        print: |_, printer, visibility| match visibility.and_then(Attribute::as_text) {
            Some(word) => printer.text(&word.to_string_lossy()),
            None => printer.text("public"),
        },
    }

    /// `ordering(%a, %b -> !ml_program.token)`, with `()` for no tokens.
    pub(super) Ordering(after: Operands, types: Types, token: Types) {
        parse: |parser, _, after, types, token| {
            ["ordering", "("].into_iter().try_for_each(|word| parser.expect(word))?;
            match parser.eat("(") {
                true => parser.expect(")")?,
                false => *after = parser.operands()?,
            }
            types.resize(after.len(), Token::new());
            token.push(parser.enclosed("->", ")", |parser| parser.ty())?);
            Ok(())
        },
        print: |_, printer, after, _, token| {
            printer.text(if after.is_empty() { "ordering(()" } else { "ordering(" });
            printer.values(after);
            printer.list(" -> ", ")", token, |printer, ty| printer.ty(ty));
        },
    }
}

/// The global of a load or a store.
fn path_of(op: Op<'_>) -> &[Text] {
    SymbolPath::read(op.slot(0))
}

fn touches(op: Op<'_>, access: Access) -> Effects<'_> {
    let memory = if let [name] = path_of(op) { Memory::Named(name) } else { Memory::Anywhere };
    Effects::default().and(access, memory)
}

fn loads(op: Op<'_>) -> Effects<'_> {
    touches(op, Access::Read)
}

fn stores(op: Op<'_>) -> Effects<'_> {
    touches(op, Access::Write)
}

/// The global's name, with what a value's name cannot hold in hex.
fn name_after_global(op: Op, letters: &mut Vec<u8>) {
    let Some(name) = path_of(op).last() else { return };
    letters.extend(name.first().is_some_and(u8::is_ascii_digit).then_some(b'_'));
    for &letter in name.iter() {
        match letter {
            b' ' => letters.push(b'_'),
            _ if letter.is_ascii_alphanumeric() || b"$._-".contains(&letter) => {
                letters.push(letter)
            }
            _ => letters.extend(format!("{letter:X}").bytes()),
        }
    }
}

/// Whether the global that `op` uses as `ty` is mutable, unless it is out of sight.
fn is_mutable(op: Op, ty: Type, scope: &Scope) -> Result<Option<bool>, String> {
    let [name] = path_of(op) else { return Ok(None) };
    // The global may be in any module around the op.
    let mut scopes = std::iter::successors(Some(scope), |scope| scope.outer);
    let scope = scopes.find(|scope| scope.symbols.get(name).is_some()).unwrap_or(scope);
    let global = global_of(op, scope, Global::DEF, name, ty)?;
    Ok(global.map(|global| global.attribute("is_mutable").is_some()))
}

fn verify_load(op: Op, scope: &Scope) -> Verified {
    is_mutable(op, op.ty(), scope).map(drop)
}

fn verify_store(op: Op, scope: &Scope) -> Verified {
    let is_mutable = is_mutable(op, op.operand(0).ty(), scope)?;
    ensure!(is_mutable != Some(false), "cannot store to a global that is not mutable");
    Ok(())
}
