//! Git's object ids, [`BlobId`] for a file's content and [`CommitId`] for a commit, and the hashing that
//! computes a blob's id.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha1::digest::DynDigest;

const SHA1_BYTES: u8 = 20;
const SHA256_BYTES: u8 = 32;

/// The id that git gives a file's content after filters: SHA-1 or SHA-256, as the repository says.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlobId {
    bytes: [u8; SHA256_BYTES as usize],
    len: u8,
}

impl BlobId {
    /// Stands for the content of a file on disk that has not been hashed. Git prints zeros for that too.
    pub const UNKNOWN: Self = Self { bytes: [0; SHA256_BYTES as usize], len: SHA1_BYTES };

    /// Makes an id from a raw digest. Returns `None` unless there are 20 or 32 bytes.
    pub fn from_bytes(digest: &[u8]) -> Option<Self> {
        let len = u8::try_from(digest.len()).ok().filter(|&len| len == SHA1_BYTES || len == SHA256_BYTES)?;
        let mut bytes = [0; SHA256_BYTES as usize];
        bytes[..digest.len()].copy_from_slice(digest);
        Some(Self { bytes, len })
    }

    /// Parses an id. Returns `None` unless there are 40 or 64 hexadecimal digits.
    pub fn from_hex(digits: impl AsRef<[u8]>) -> Option<Self> {
        let mut buffer = [0; SHA256_BYTES as usize];
        let digest = buffer.get_mut(..digits.as_ref().len() / 2)?;
        hex::decode_to_slice(digits, digest).ok()?;
        Self::from_bytes(digest)
    }

    /// The SHA-1 id of `content`, unfiltered.
    pub fn of(content: &[u8]) -> Self {
        Format::Sha1.hash(content)
    }

    /// The hash function that produced this id.
    pub(super) fn format(&self) -> Format {
        if self.len == SHA1_BYTES { Format::Sha1 } else { Format::Sha256 }
    }

    /// The raw digest, of 20 or 32 bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&hex::encode(self.as_bytes()))
    }
}

impl fmt::Debug for BlobId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Hexadecimal in JSON, plain bytes in caches.
impl Serialize for BlobId {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_bytes(self.as_bytes()) }
    }
}

impl<'de> Deserialize<'de> for BlobId {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let id = if input.is_human_readable() {
            Self::from_hex(String::deserialize(input)?)
        } else {
            Self::from_bytes(<&[u8]>::deserialize(input)?)
        };
        id.ok_or_else(|| de::Error::custom("not a git object id"))
    }
}

/// The id of a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CommitId(pub(super) BlobId);

impl CommitId {
    /// The first seven digits of the id, for messages.
    pub fn short(&self) -> String {
        self.to_string()[..7].to_owned()
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// The hash function of a repository.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Format {
    #[default]
    Sha1,
    Sha256,
}

impl Format {
    /// The id of a blob with this content.
    pub fn hash(self, content: &[u8]) -> BlobId {
        let mut hasher = self.hasher(content.len() as u64);
        hasher.update(content);
        hasher.finish()
    }

    /// Starts hashing a blob that will be `size` bytes long.
    pub fn hasher(self, size: u64) -> BlobHasher {
        let mut hasher = BlobHasher(match self {
            Self::Sha1 => Box::new(sha1::Sha1::default()),
            Self::Sha256 => Box::new(sha2::Sha256::default()),
        });
        hasher.update(format!("blob {size}\0").as_bytes());
        hasher
    }
}

/// Computes a [`BlobId`] piece by piece.
pub(super) struct BlobHasher(Box<dyn DynDigest>);

impl BlobHasher {
    /// Adds the next piece of the content.
    pub fn update(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    /// Returns the id of all the content that was added.
    pub fn finish(self) -> BlobId {
        BlobId::from_bytes(&self.0.finalize()).expect("both hashes have the length of an id")
    }
}
