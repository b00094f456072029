//! The four small labs, from their inputs to their results, their views and their exercises.

mod parting;
mod support;

mod banks {
    mod advice;
    mod vectors;
    mod views;
}

mod copies {
    mod vectors;
    mod views;
}

mod lcra {
    mod debugger;
    mod input;
    mod spilled;
    mod vectors;
    mod views;
}

mod schedule {
    mod reasons;
    mod vectors;
    mod views;
}
