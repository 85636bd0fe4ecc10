#pragma once

#include "reports/document.hpp"
#include "wire/survey.hpp"

namespace clsweep {

// In one sentence.
std::string verdict_on(const Survey& survey);
Table steps_table(const Survey& survey);

// `results` is the report of the records that came with it, if there is one.
Document survey_document(const Survey& survey, const std::optional<Document>& results);

}  // namespace clsweep
