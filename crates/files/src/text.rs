//! Reading a file as text, and writing one so that it is either whole or untouched.

use crate::{Error, Place, Result};
use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// A text, with the name that errors call it by.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::bad(path.display(), format_args!("cannot read it: {cause}")))? as u64
        > MAX_FILE_BYTES
    {
        return Err(Error::bad(
            path.display(),
            format_args!("the file is larger than the limit of {} MB", MAX_FILE_BYTES >> 20),
        ));
    }
    Ok(bytes)
}

impl Source {
    pub fn new(name: impl Display, text: &str) -> Self {
        Self { name: name.to_string(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let source = Self::new(path.display(), &encoding_rs::UTF_8.decode(&read_bytes(path)?).0);
        if source.text.contains('\0') { Err(source.error("this is not a text file")) } else { Ok(source) }
    }

    /// A fault of the whole text.
    pub fn error(&self, message: impl Display) -> Error {
        Error::bad(&self.name, message)
    }

    /// A fault on a line, counted from 1.
    pub fn error_on_line(&self, number: usize, message: impl Display) -> Error {
        let text = self.text.lines().nth(number - 1).unwrap_or_default().chars().take(200).collect();
        Error::BadInput {
            place: Place { name: self.name.clone(), line: Some((number, text)) },
            message: message.to_string(),
        }
    }

    pub fn error_at_byte(&self, offset: usize, message: impl Display) -> Error {
        self.error_on_line(self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1, message)
    }
}

/// A file that takes its name only when it is complete and on the disk.
pub struct NewFile {
    path: PathBuf,
    writer: BufWriter<File>,
    unfinished: TempPath,
}

impl NewFile {
    pub fn create(path: &Path) -> Result<Self> {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(Error::bad(path.display(), "this is a folder or a device; name a file to write"));
        }
        // Through a link, it is the file behind it that is replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let create = || {
            std::fs::create_dir_all(folder)?;
            tempfile::Builder::new().prefix(Self::PREFIX).make_in(folder, |path| File::create_new(path))
        };
        let (file, unfinished) = create().map_err(|cause| Error::cannot_write(&path, cause))?.into_parts();
        Ok(Self { path, writer: BufWriter::with_capacity(1 << 16, file), unfinished })
    }

    /// The start of the name that a file has while it is being written.
    pub const PREFIX: &str = ".unfinished-";

    pub fn write(&mut self, contents: impl AsRef<[u8]>) -> Result<()> {
        self.writer.write_all(contents.as_ref()).map_err(|cause| Error::cannot_write(&self.path, cause))
    }

    pub fn finish(self) -> Result<()> {
        let finish = || {
            self.writer.into_inner()?.sync_all()?;
            self.unfinished.persist(&self.path).map_err(std::io::Error::from)
        };
        finish().map_err(|cause: std::io::Error| Error::cannot_write(&self.path, cause))
    }
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut file = NewFile::create(path)?;
    file.write(contents)?;
    file.finish()
}

/// Refuses to write a result over one of the files that it was made from.
pub fn check_not_an_input<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    match inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
        true => Err(Error::bad(
            output.display(),
            "this file is also an input, and would be lost; name another file to write",
        )),
        false => Ok(()),
    }
}

/// A file's ending, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
