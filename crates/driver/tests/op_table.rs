//! Keeps `docs/ops.md` in step with the declarations. `UPDATE_DOCS=1 cargo test` rewrites it.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use foldir::ir::{OpDef, Rule, Traits};

/// Each rule's name, with the doc comment of each function that has it.
type RuleDocs = HashMap<String, Vec<String>>;

fn crates() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn rule_docs() -> RuleDocs {
    let mut docs = RuleDocs::new();
    for name in [
        "ir",
        "affine",
        "arith",
        "control",
        "linalg",
        "math",
        "memref",
        "tensor",
        "tm_tensor",
        "tosa",
        "vector",
    ] {
        collect_docs(&crates().join(name).join("src"), &mut docs);
    }
    docs
}

fn collect_docs(folder: &Path, docs: &mut RuleDocs) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            collect_docs(&path, docs);
            continue;
        }
        let mut comment = Vec::new();
        for line in
            fs::read_to_string(&path).unwrap().lines().filter(|line| !line.starts_with("#["))
        {
            if let Some(text) = line.strip_prefix("///") {
                comment.push(text.trim());
                continue;
            }
            let summary = comment.split(|text| text.is_empty()).next().unwrap().join(" ");
            if let Some((_, rest)) = line.split_once("fn ").filter(|_| summary.contains('→')) {
                let name = rest.split(['(', '<']).next().unwrap();
                docs.entry(name.into()).or_default().push(summary);
            }
            comment.clear();
        }
    }
}

/// A rule is described where its dialect's table first has it.
fn row(def: &OpDef, docs: &RuleDocs, described: &mut HashSet<&'static str>) -> String {
    let summary =
        def.doc.split("\n\n").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    let is_evaluated =
        def.has_evaluator() || def.traits.intersects(Traits::CONSTANT | Traits::TERMINATOR);
    let describe = |rule: &Rule| {
        let doc = docs.get(rule.name);
        let doc = doc.unwrap_or_else(|| panic!("{} needs a doc comment with a →", rule.name));
        match described.insert(rule.name) {
            true => format!("`{}`: {}", rule.name, doc[0]),
            false => format!("`{}`", rule.name),
        }
    };
    let [rules, peepholes] = [def.rules, def.peepholes].map(|rules| rules.concat());
    let mut listed = Vec::from_iter(rules.iter().chain(&peepholes).map(describe));
    let peepholes = listed.split_off(rules.len());
    let cells = [
        format!("`{}`", def.name),
        summary,
        if is_evaluated { "yes" } else { "no" }.into(),
        listed.join("<br>"),
        peepholes.join("<br>"),
    ];
    format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

#[test]
fn rules_are_disabled_by_name_so_no_two_share_one() {
    let shared: Vec<_> = rule_docs().into_iter().filter(|(_, docs)| docs.len() > 1).collect();
    assert!(shared.is_empty(), "{shared:#?}");
}

#[test]
fn the_table_of_ops_is_current() {
    let docs = rule_docs();
    let mut page = String::from(
        "# Ops and rules\n\nGenerated from the declarations by `UPDATE_DOCS=1 cargo test`. \
         `--canonicalize` tries an op's rules in order,\n`--peepholes` then its peepholes, and `--fold-constants` folds any pure op that is evaluated.\n",
    );
    let mut dialects = foldir::registry().dialects().to_vec();
    dialects.sort_by_key(|dialect| dialect.name);
    for dialect in dialects.into_iter().filter(|dialect| !dialect.ops.is_empty()) {
        writeln!(
            page,
            "\n## {}\n\nTier: {}.\n\n| Op | What it is | Evaluated | Rules | Peepholes |\n|---|---|---|---|---|",
            dialect.name, dialect.tier
        )
        .unwrap();
        let mut ops = dialect.ops.to_vec();
        ops.sort_by_key(|def| def.name);
        let mut described = HashSet::new();
        ops.into_iter()
            .for_each(|def| writeln!(page, "{}", row(def, &docs, &mut described)).unwrap());
    }
    let path = crates().join("../docs/ops.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "docs/ops.md is out of date; set UPDATE_DOCS=1"
    );
}
