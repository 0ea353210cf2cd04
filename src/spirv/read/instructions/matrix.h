#pragma once

#include "spirv/read/translator.h"

namespace lanewise::spirv {

// Views a list of leaves as a matrix that is stored column by column.
class Matrix {
 public:
  // The operand may be a matrix, or a vector, which becomes one column.
  static Matrix operand(Translator& translator, Id id);

  const Leaves& leaves() const { return leaves_; }
  Matrix transposed() const;
  Matrix operator*(const Matrix& right) const;
  Expr determinant() const;
  Matrix inverse() const;

 private:
  Matrix(size_t rows, size_t columns, const std::function<Expr(size_t row, size_t column)>& element);

  Expr at(size_t row, size_t column) const { return leaves_[(column * rows_) + row]; }
  Leaves column(size_t index) const;
  Expr cofactor(size_t row, size_t column) const;

  size_t rows_;
  size_t columns_;
  Leaves leaves_;
};

}  // namespace lanewise::spirv
