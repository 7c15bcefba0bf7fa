//! `ports` runs one suite per port on each of its adapters. `canned` gives the AWS adapters the answers that
//! an emulator never does. Both need `infra/tools` to have run.

#![cfg(test)]

mod canned;
mod emulator;
mod events;
mod ports;
mod samples;
mod smtp;
