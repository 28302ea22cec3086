#include <doctest.h>

#include <cmath>
#include <sstream>

#include "dmx/dmx.hpp"
#include "matrices.hpp"
#include "preprocessing/text_values.hpp"
#include "raw_rows.hpp"

namespace dmx::test {
namespace {

using doctest::Contains;
using Texts = std::vector<std::string>;

std::vector<RawRow> people() {
  return {{{"age", 20}, {"city", "Oslo"}},
          {{"age", 40}, {"city", "Lyon"}},
          {{"age", {}}, {"city", "Oslo"}}};
}

TEST_CASE("an encoder scales, imputes and one-hot encodes named values") {
  const InputTransform encoder = fit_table_encoder(people()).model;
  CHECK(encoder.output_names() == Texts{"age", "age (missing)", "city=Lyon", "city=Oslo"});
  const Matrix<double> expected{{-1, 0, 0, 1}, {1, 0, 1, 0}, {0, 1, 0, 1}};
  CHECK(distance(encoder.transform(people()), expected) == 0);

  const RawRow spelled{{"age", " 5e1"}, {"city", "Rome"}, {"unused", "anything"}};
  CHECK(distance(encoder.transform(spelled), Matrix<double>{{2, 0, 0, 0}}) == 0);
  REQUIRE(encoder.notices(spelled).size() == 1);
  CHECK(encoder.notices(spelled)[0].message.starts_with("column 'city' holds 'Rome'"));
}

TEST_CASE("an encoder names the column and the value that it cannot read") {
  const InputTransform encoder = fit_table_encoder(people()).model;
  CHECK_THROWS_WITH(encoder.transform(RawRow{{"age", 1}, {"City", "Oslo"}}),
                    Contains("lacks the column 'city', which the fit had: rename its 'City'"));
  CHECK_THROWS_WITH(encoder.transform(RawRow{{"age", "1,5"}, {"city", "Oslo"}}),
                    Contains("column 'age' holds '1,5' at row 0"));
  CHECK_THROWS_WITH(encoder.transform(RawRow{{"age", INFINITY}, {"city", "Oslo"}}),
                    Contains("column 'age' holds inf"));
  std::vector<RawRow> ragged = people();
  ragged[2].erase("age");
  CHECK_THROWS_WITH(encoder.transform(ragged), Contains("row 2 names other columns"));
}

TEST_CASE("merged profiles of blocks give the encoder of all rows") {
  const RawTable X(raw_rows(500));
  const TableEncoderOptions options{.max_categories = 4, .scale = TableEncoderOptions::Scale::rank};
  const Record profile =
      blocks::merge_profiles(blocks::profile_table(X.middle_rows(0, 7), options),
                             blocks::profile_table(X.middle_rows(7, 493), options));
  CHECK(distance(blocks::fit_table_encoder(profile, options).model.transform(X),
                 fit_table_encoder(X, options).model.transform(X)) < 1e-12);
}

TEST_CASE("a saved pipeline gives text labels for raw rows") {
  const std::vector<RawRow> rows = raw_rows(60);
  const InputTransform encoder = fit_table_encoder(rows).model;
  std::vector<int> y(60);
  for (Index i = 0; i < 60; ++i) y[i] = i % 3 == 0 ? 1 : 0;
  const KernelClassifier svc = fit_svc(encoder.transform(rows), y, {.probability = true}).model;
  std::stringstream file;
  save(Pipeline(encoder, svc.record(), {"far", "près"}), file);
  const auto served = load<Pipeline>(file);
  CHECK(served.classes() == Texts{"far", "près"});
  CHECK(served.predict_labels(rows[3]) == Texts{"près"});
  CHECK(served.predict_labels(rows)[4] == "far");
  CHECK(distance(served.predict_proba(rows), svc.predict_proba(encoder.transform(rows))) == 0);
  CHECK_THROWS_WITH(served.predict_values(rows), Contains("call predict_labels"));

  const Pipeline eager(encoder, svc.record(), {}, DecisionThreshold{.value = 0});
  CHECK(eager.predict_labels(rows) == Texts(60, "1"));
  const Record other = fit_kmeans(random_matrix(9, 2), {.n_clusters = 2}).model.record();
  CHECK_THROWS_WITH(Pipeline(encoder, other), Contains("the model is expecting 2"));
  CHECK(Pipeline(other).predict_labels(RawRow{{"x0", 1}, {"x1", 2}}).size() == 1);
}

TEST_CASE("times are read as in ISO 8601") {
  using preprocessing::parse_time;
  CHECK(parse_time("1970-01-02") == 86400);
  CHECK(parse_time("1970-01-01T01:00:00.25Z") == 3600.25);
  CHECK(parse_time("1970-01-01 01:00-02:30") == 3.5 * 3600);
  for (const char* text : {"2023-02-29", "2024-1-1", "2024-01-01T24:00", "2024-01-01x", "01/02"}) {
    CHECK(!parse_time(text));
  }
}

}  // namespace
}  // namespace dmx::test
