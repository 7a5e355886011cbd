! Implicit diffusion along each line of a grid: one tridiagonal solve per line.
include 'bench.inc'

module lines
  use bench, only: dp
  implicit none
contains
  subroutine solve_lines(n, m, diffusivity, field)
    integer, intent(in) :: n, m
    real(dp), intent(in) :: diffusivity(n, m)
    real(dp), intent(inout) :: field(n, m)
    real(dp) :: upper(n), rhs(n), pivot
    integer :: i, j
    do j = 1, m
      upper(1) = 0
      rhs(1) = field(1, j)
      do i = 2, n - 1
        pivot = 1 + diffusivity(i, j)*(2 + upper(i - 1))
        upper(i) = -diffusivity(i, j)/pivot
        rhs(i) = (field(i, j) + diffusivity(i, j)*rhs(i - 1))/pivot
      end do
      do i = n - 1, 2, -1
        field(i, j) = rhs(i) - upper(i)*field(i + 1, j)
      end do
    end do
  end subroutine
end module

program tridiagonal
  use bench
  use lines
  implicit none
  real(dp), allocatable :: diffusivity(:, :), field(:, :)
  integer :: n, round
  n = argument(1)
  allocate (diffusivity(n, n), field(n, n))
  call randomise(diffusivity)
  call randomise(field)
  call start_clock()
  do round = 1, argument(2)
    call solve_lines(n, n, diffusivity, field)
  end do
  call stop_clock()
  call report(size(field), field)
end program
