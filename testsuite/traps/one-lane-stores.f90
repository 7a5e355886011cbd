! Only one row stores to `diagonal`, at a place that all rows share, while each row keeps its own
! sum. The strided loop is skipped for short rows, and GCC's count of its iterations is then huge.
module rows
  implicit none
contains
  subroutine sums(n, m, a, diagonal, total)
    integer, intent(in) :: n, m, a(n, n)
    integer, intent(inout) :: diagonal(n), total(n)
    integer :: i, k, sum
    do i = 1, n
      sum = 0
      do k = 1, m
        sum = sum + a(i, k)
        if (i == k) diagonal(k) = sum
      end do
      total(i) = sum
    end do
  end subroutine

  subroutine strided(n, first, last, a, total)
    integer, intent(in) :: n, first, last, a(n, n)
    integer, intent(inout) :: total(n)
    integer :: i, k, sum
    do i = 1, n
      sum = total(i)
      do k = first, last, 2
        sum = mod(3 * sum + a(i, k), 1000)
      end do
      total(i) = sum + 1
    end do
  end subroutine
end module

program one_lane_stores
  use rows
  implicit none
  integer, parameter :: n = 70
  integer :: a(n, n), diagonal(n), total(n), i
  integer, volatile :: last
  a = reshape([(mod(i * 37, 101), i = 1, n * n)], [n, n])
  diagonal = 0
  do last = n, 0, -35
    call sums(n - 1, max(last - 1, 0), a, diagonal, total)
    call strided(n - 1, 3, last - 1, a, total)
    print *, diagonal(:n - 1), total(:n - 1)
  end do
end program
