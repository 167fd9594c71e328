//! One generated test, as its `desc.json` describes it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::shell::Outcome;

pub(super) const DESCRIPTION: &str = "desc.json";

pub(super) struct Case {
    pub(super) directory: PathBuf,
    description: Value,
}

impl Case {
    /// The tests of a batch, which lie in a directory for each operator, in order.
    pub(super) fn all_in(batch: &Path) -> Outcome<Vec<Self>> {
        let mut cases = Vec::new();
        for operator in fs::read_dir(batch)? {
            for test in fs::read_dir(operator?.path())? {
                let directory = test?.path();
                // The generator leaves a directory empty if it gives up on a test.
                if let Ok(text) = fs::read(directory.join(DESCRIPTION)) {
                    cases.push(Self { description: serde_json::from_slice(&text)?, directory });
                }
            }
        }
        cases.sort_by(|a, b| a.directory.cmp(&b.directory));
        Ok(cases)
    }

    pub(super) fn name(&self) -> &str {
        self.directory.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// Whether the graph fails an `ERROR_IF`.
    pub(super) fn is_negative(&self) -> bool {
        self.description["expected_failure"] == true
    }

    /// The error of a negative test, and the operator of a positive one.
    pub(super) fn kind(&self) -> &str {
        let field = if self.is_negative() { "ERRORIF" } else { "operator" };
        self.description["test_details"][field].as_str().unwrap_or_default()
    }

    fn strings(&self, field: &str) -> impl Iterator<Item = &str> {
        self.description[field].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// The file of each argument.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &str> {
        self.strings("ifm_file")
    }

    /// The name of each result, and the file that the reference model writes it to.
    pub(super) fn outputs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.strings("ofm_name").zip(self.strings("ofm_file"))
    }

    /// The numbers that the generator chose for the operand at `position`, unless they are random.
    pub(super) fn fixed_operand(&self, position: usize) -> Option<Vec<f64>> {
        let tensors = self.description["meta"]["data_gen"]["tensors"].as_object()?;
        let operand = tensors.values().find(|tensor| tensor["input_pos"] == position)?;
        operand["fixed_data_info"]["data"].as_array()?.iter().map(Value::as_f64).collect()
    }
}
