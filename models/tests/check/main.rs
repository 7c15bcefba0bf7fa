//! The check from outside, with the real models and decoder, on files that the tests make.

// The fixtures are test code too, though clippy sees only the functions marked as tests.
#![allow(clippy::unwrap_used)]

mod binding;
mod bundles;
mod commands;
mod cropping;
mod details;
mod documents;
mod facts;
mod formats;
mod harness;
mod hostile;
mod kinds;
mod legibility;
mod pdf;
mod photo;
mod sorting;
