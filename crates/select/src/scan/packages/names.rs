//! Matches the names that code imports to the names that manifests declare.

use crate::conventions::Language;

/// Python distributions whose module cannot be derived from their name.
const PYTHON_MODULES: &[(&str, &str)] = &[
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("djangorestframework", "rest-framework"),
    ("opencv-python", "cv2"),
    ("pillow", "pil"),
    ("scikit-image", "skimage"),
    ("scikit-learn", "sklearn"),
];

/// A Python distribution's name in the form used for comparing: lower case, with `-` for `_` and `.`.
pub fn normalized(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// The names under which code may import the declared `package`. Python's are [`normalized`].
pub fn imported_as(language: Language, package: &str) -> Vec<String> {
    match language {
        Language::Rust => vec![package.replace('-', "_")],
        Language::Python => {
            let without_start = ["python-", "py"].map(|start| package.strip_prefix(start));
            let without_end = ["-python", "-py", "-binary"].map(|end| package.strip_suffix(end));
            let listed = PYTHON_MODULES.iter().find(|(name, _)| *name == package).map(|&(_, module)| module);
            let others = without_start.into_iter().chain(without_end).chain([listed]).flatten();
            std::iter::once(package).chain(others).map(String::from).collect()
        }
        _ => vec![package.to_owned()],
    }
}
