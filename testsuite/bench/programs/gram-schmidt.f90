! QR factorisation by modified Gram-Schmidt, in array syntax on assumed-shape arrays.
include 'bench.inc'

module orthogonal
  use bench, only: dp
  implicit none
contains
  subroutine factorise(a, q, r)
    real(dp), intent(in) :: a(:, :)
    real(dp), intent(out) :: q(:, :), r(:, :)
    integer :: j, k
    q = a
    r = 0
    do k = 1, size(a, 2)
      r(k, k) = sqrt(sum(q(:, k)**2))
      q(:, k) = q(:, k)/r(k, k)
      do j = k + 1, size(a, 2)
        r(k, j) = dot_product(q(:, k), q(:, j))
        q(:, j) = q(:, j) - r(k, j)*q(:, k)
      end do
    end do
  end subroutine
end module

program gram_schmidt
  use bench
  use orthogonal
  implicit none
  real(dp), allocatable :: a(:, :), q(:, :), r(:, :)
  integer :: rows, columns, round
  rows = argument(1)
  columns = argument(3)
  allocate (a(rows, columns), r(columns, columns))
  call randomise(a)
  q = a
  call start_clock()
  do round = 1, argument(2)
    call factorise(a, q, r)
  end do
  call stop_clock()
  call report(size(q), q)
end program
