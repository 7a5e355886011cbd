! The cheapest order in which to multiply a chain of matrices: a table filled by diagonals.
include 'bench.inc'

module chains
  use iso_fortran_env, only: int64
  implicit none
contains
  subroutine order_chain(n, extent, cost)
    integer, intent(in) :: n
    integer(int64), intent(in) :: extent(0:n)
    integer(int64), intent(inout) :: cost(n, n)
    integer :: length, i, j, k
    do length = 2, n
      do i = 1, n - length + 1
        j = i + length - 1
        cost(i, j) = huge(cost)
        do k = i, j - 1
          cost(i, j) = min(cost(i, j), cost(i, k) + cost(k + 1, j) + extent(i - 1)*extent(k)*extent(j))
        end do
      end do
    end do
  end subroutine
end module

program matrix_chain
  use bench
  use chains
  implicit none
  real(dp), allocatable :: noise(:)
  integer(int64), allocatable :: extent(:), cost(:, :)
  integer :: n, round
  n = argument(1)
  allocate (noise(0:n), cost(n, n))
  call randomise(noise)
  extent = int(10 + 90*noise, int64)
  cost = 0
  call start_clock()
  do round = 1, argument(2)
    call order_chain(n, extent, cost)
  end do
  call stop_clock()
  call report(size(cost), real(cost, dp))
end program
