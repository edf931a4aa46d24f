//! The bundled formats on the files of Debian's packages, with independent tools as the judges.

mod dtb;
mod elf;
mod engines;
mod everyday;
mod flawed;
mod gzip;
mod json;
mod mo;
mod png;
mod support;
mod ttf;
mod tzif;
mod zip;
