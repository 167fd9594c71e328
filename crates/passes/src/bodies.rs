//! Runs a job on a body and on all that are nested in it.

use foldir_ir::{Body, Callable};
use rayon::prelude::*;

use crate::analysis::BodyIndex;

/// Many runs of bodies for each thread even out their work.
const RUNS_PER_THREAD: usize = 32;

/// Runs `job` on each body, inner ones first, in parallel where that pays. Each run of bodies has
/// its own `state`. Gives the results that are `Some`, in an order that threads do not affect.
pub(crate) fn map_bodies<S, T: Send>(
    body: &mut Body,
    state: &(impl Fn() -> S + Sync),
    job: &(impl Fn(&mut S, &mut Body) -> Option<T> + Sync),
) -> Vec<T> {
    let mut results = Vec::new();
    visit(body, &mut state(), state, job, &mut results);
    results
}

fn visit<S, T: Send>(
    body: &mut Body,
    own: &mut S,
    state: &(impl Fn() -> S + Sync),
    job: &(impl Fn(&mut S, &mut Body) -> Option<T> + Sync),
    results: &mut Vec<T>,
) {
    if body.nested().nth(1).is_some() && body.is_worth_threads() {
        let mut nested: Vec<&mut Body> = body.nested_mut().collect();
        let run = |run: &mut [&mut Body]| {
            let (mut own, mut results) = (state(), Vec::new());
            for batch in run.chunks_mut(Body::PREFETCHED) {
                Body::prefetch(batch.iter().map(|nested| &**nested));
                batch.iter_mut().for_each(|body| visit(body, &mut own, state, job, &mut results));
            }
            results
        };
        let len = nested.len().div_ceil(rayon::current_num_threads() * RUNS_PER_THREAD);
        let runs: Vec<Vec<T>> = nested.par_chunks_mut(len).map(run).collect();
        results.extend(runs.into_iter().flatten());
    } else {
        body.nested_mut().for_each(|nested| visit(nested, own, state, job, results));
    }
    results.extend(job(own, body));
}

/// Runs `job` on each body in turn, in the order of [`map_bodies`].
pub(crate) fn for_each_body(body: &mut Body, job: &mut impl FnMut(&mut Body)) {
    for_each_numbered_body(body, &mut |_, body| job(body));
}

/// [`for_each_body`], with the position of each.
pub(crate) fn for_each_numbered_body(body: &mut Body, job: &mut impl FnMut(BodyIndex, &mut Body)) {
    fn visit(body: &mut Body, next: &mut BodyIndex, job: &mut impl FnMut(BodyIndex, &mut Body)) {
        body.nested_mut().for_each(|nested| visit(nested, next, job));
        job(std::mem::replace(next, *next + 1), body);
    }
    visit(body, &mut 0, job);
}

/// Each body, in the order of [`map_bodies`].
pub(crate) fn all_bodies(body: &Body) -> Vec<&Body> {
    fn collect<'a>(body: &'a Body, all: &mut Vec<&'a Body>) {
        body.nested().for_each(|nested| collect(nested, all));
        all.push(body);
    }
    let mut all = Vec::new();
    collect(body, &mut all);
    all
}

/// For each body in the order of [`map_bodies`], that body if it is a function's and in no other.
pub(crate) fn function_bodies_mut(body: &mut Body) -> Vec<Option<&mut Body>> {
    fn collect<'a>(body: &'a mut Body, all: &mut Vec<Option<&'a mut Body>>) {
        if body.owner().implements::<Callable>() {
            all.extend(body.nested().flat_map(all_bodies).map(|_| None));
            all.push(Some(body));
        } else {
            body.nested_mut().for_each(|nested| collect(nested, all));
            all.push(None);
        }
    }
    let mut all = Vec::new();
    collect(body, &mut all);
    all
}
