//! The note addon: the smallest user of the format kit.
