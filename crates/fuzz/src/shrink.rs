//! Makes a failing program small.

use crate::Program;
use crate::generate::Function;

/// Shrinking a very large program stops after this much text has been tried.
const MAX_BYTES_TRIED: usize = 1 << 28;

struct Shrinker<F> {
    program: Program,
    fails: F,
    bytes_tried: usize,
}

/// A smaller program whose text still `fails`.
///
/// Most edits break the program, so `fails` must tell the failure from a syntax error.
pub fn shrink(program: Program, fails: impl FnMut(&str) -> bool) -> Program {
    let mut shrinker = Shrinker { program, fails, bytes_tried: 0 };
    shrinker.remove_from(|program| &mut program.functions);
    for index in 0..shrinker.program.functions.len() {
        shrinker.shrink_function(index);
    }
    shrinker.program
}

impl<F: FnMut(&str) -> bool> Shrinker<F> {
    /// Keeps `edit` if the program still fails.
    fn attempt(&mut self, edit: impl FnOnce(&mut Program)) -> bool {
        if self.bytes_tried > MAX_BYTES_TRIED {
            return false;
        }
        let mut edited = self.program.clone();
        edit(&mut edited);
        let text = edited.to_string();
        self.bytes_tried += text.len();
        let fails = (self.fails)(&text);
        if fails {
            self.program = edited;
        }
        fails
    }

    /// Removes ever shorter runs of a list. Users come after what they use, so it goes backwards.
    fn remove_from<T>(&mut self, list: impl Fn(&mut Program) -> &mut Vec<T>) {
        let mut run = list(&mut self.program).len();
        while run > 0 {
            for start in (0..list(&mut self.program).len()).rev().step_by(run) {
                self.attempt(|program| {
                    let items = list(program);
                    items.drain(start..items.len().min(start + run));
                });
            }
            // A region is a few lines that can only go together.
            run = if run > 8 { run / 2 } else { run - 1 };
        }
    }

    fn shrink_function(&mut self, index: usize) {
        let function = &mut self.program.functions[index];
        for list in [&mut function.statements, &mut function.symbols] {
            *list = list.iter().flat_map(|text| text.lines()).map(str::to_owned).collect();
        }
        // The earliest value that goes wrong has the least behind it.
        for value in function.visible.clone() {
            if self.attempt(|program| program.functions[index].results = vec![value]) {
                break;
            }
        }
        self.remove_from(|program| &mut program.functions[index].results);
        let lists: [fn(&mut Function) -> &mut Vec<String>; 6] = [
            |function| &mut function.statements,
            |function| &mut function.statements,
            |function| &mut function.parameters,
            |function| &mut function.symbols,
            |function| &mut function.symbols,
            |function| &mut function.resources,
        ];
        for list in lists {
            self.remove_from(|program| list(&mut program.functions[index]));
        }
    }
}
